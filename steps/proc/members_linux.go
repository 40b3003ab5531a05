package proc

import (
	"os"
	"strconv"
	"time"
)

func processes() (all []Member, err error) {
	const tick = 10 * time.Millisecond
	entries, err := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, notProcess := strconv.Atoi(entry.Name())
		if notProcess != nil {
			continue
		}
		name, fields := statFields(pid)
		if len(fields) < 22 || fields[0] == "Z" {
			continue
		}
		number := func(i int) int64 { n, _ := strconv.ParseInt(fields[i], 10, 64); return n }
		all = append(all, Member{
			Pid: pid, Name: name, parent: int(number(1)), session: int(number(3)), Resident: number(21) * int64(os.Getpagesize()),
			Worked: time.Duration(number(11)+number(12)+number(13)+number(14)) * tick,
		})
	}
	return all, err
}
