//go:build !linux || !(amd64 || arm64) || race

package heap

func useHugePages[Region any]() {}
