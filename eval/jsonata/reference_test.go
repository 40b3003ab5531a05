package jsonata

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"cliplan/lang/value"
)

var (
	referenceCount = flag.Int("expressions", 3000, "how many expressions to compare with the reference")
	referenceSeed  = flag.Uint64("seed", 1, "from which those expressions come")
)

const referenceInput = `{"n":7,"f":-2.5,"s":"Hello, wörld 😀","e":"","t":true,"z":null,"ns":[3,1,2,1],"ss":["b","A","c"],"one":[4],"none":[],
"grid":[[1,2],[3],[]],"o":{"n":1,"s":"x","o":{"n":2,"ns":[5,6]}},
"os":[{"n":2,"s":"b","ns":[1,2],"os":[{"n":5,"s":"p"},{"n":6,"s":"q"}]},{"n":1,"s":"a","ns":[3],"os":[{"n":7,"s":"p"}]},{"n":2,"s":"c","z":null}]}`

// generatedData returns a value that nests no deeper than depth, with the keys that the forms use.
func generatedData(random *rand.Rand, depth int) value.Value {
	scalars := []value.Value{value.Int(0), value.Int(1), value.Int(2), value.Float(-0.5), value.String(""), value.String("a"), value.String("2"), value.Bool(false), value.Bool(true), value.Null{}}
	switch kind := random.IntN(3); {
	case depth == 0 || kind == 0:
		return scalars[random.IntN(len(scalars))]
	case kind == 1:
		list := make(value.List, random.IntN(4))
		for i := range list {
			list[i] = generatedData(random, depth-1)
		}
		return list
	}
	object := value.NewObject(0)
	for _, key := range []string{"n", "s", "ns", "o", "os"} {
		if random.IntN(3) > 0 {
			object.Set(key, generatedData(random, depth-1))
		}
	}
	return object
}

// generatedInput returns the reference input with other data under some of its keys, or other data altogether.
func generatedInput(t *testing.T, random *rand.Rand) value.Value {
	if random.IntN(8) == 0 {
		return generatedData(random, 4)
	}
	input := parseJSON(t, referenceInput).(*value.Object)
	for _, key := range []string{"grid", "one", "o", "os"} {
		if random.IntN(3) == 0 {
			input = input.With(key, generatedData(random, 3))
		}
	}
	return input
}

// forms is a grammar, in which «X» stands for one of the forms of X. It leaves out
// what the reference gets wrong: $round to a fractional precision or past 15 digits, $formatNumber
// from 1e21 on or with irregular groups, and what follows a sort in a path that binds variables.
var forms = map[string]string{
	"N": `n ¦ f ¦ 0 ¦ 1 ¦ 2 ¦ -1 ¦ 0.5 ¦ 2.345 ¦ 1234567.891 ¦ 1e21 ¦ 1e-7 ¦ o.n ¦ («N» + «N») ¦ («N» - «N») ¦ («N» * «N») ¦ («N» / «N») ¦ («N» % «N») ¦ -(«N») ¦
		$length(«S») ¦ $count(«X») ¦ $sum(«L») ¦ $max(«L») ¦ $min(«L») ¦ $average(«L») ¦ $number(«S») ¦ $number(«X») ¦ $abs(«N») ¦ $floor(«N») ¦ $ceil(«N») ¦
		$round(«N») ¦ $round(«N» % 1e5, $floor(«I»)) ¦ $sqrt(«N») ¦ $power(«N», 2) ¦ $reduce(«L», function($a, $b){$a + $b}) ¦ $reduce(«L», function($a, $b, $i){$a * $i + $b}, «N») ¦
		$toMillis($fromMillis(«T»)) ¦ $toMillis(«D») ¦ ($p := «PT»; $toMillis($fromMillis(«T», $p), $p)) ¦ ($p := «PI»; $parseInteger($formatInteger(1990 + $floor(«I»), $p), $p)) ¦
		 $parseInteger($formatInteger(«I» + 1990, "w"), "w")`,
	"I": `0 ¦ 1 ¦ 2 ¦ 3 ¦ -1 ¦ -2 ¦ 9 ¦ 1.5`,
	"T": `0 ¦ 1700000000123 ¦ 951782400000 ¦ -86400001 ¦ 1609459199999`,
	"D": `"2020-02-29" ¦ "2021-01-03T04:05:06Z" ¦ "2021-01-03T04:05:06.7+02:00" ¦ "2021" ¦ "x"`,
	"S": `s ¦ e ¦ "a" ¦ "o" ¦ " a  b\n" ¦ "12" ¦ "0x1F" ¦ "a%20b/é?" ¦ ", " ¦ o.s ¦ («X» & «X») ¦ $string(«X») ¦ $string(«X», true) ¦ $substring(«S», «I») ¦ $substring(«S», «I», «I») ¦
		$substringBefore(«S», «S») ¦ $substringAfter(«S», «S») ¦ $uppercase(«S») ¦ $lowercase(«S») ¦ $trim(«S») ¦ $pad(«S», «I») ¦ $pad(«S», «I», «S») ¦ $join(«L») ¦ $join(«L», «S») ¦
		$replace(«S», «S», «S») ¦ $replace(«S», «R», "[$0$1$$]") ¦ $replace(«S», «R», function($m){$m.match & $m.index}, «I») ¦ $type(«X») ¦ $base64encode("a b") ¦
		$encodeUrl(«S») ¦ $encodeUrlComponent(«S») ¦ $decodeUrl(«S») ¦ $decodeUrlComponent(«S») ¦ $formatBase(«I» * 100, 16) ¦ $formatNumber(«N» % 1e12, «PN») ¦
		$formatInteger(«I» * 413, «PI») ¦ $fromMillis(«T») ¦ $fromMillis(«T», «PT») ¦ $fromMillis(«T», «PT», "-0530") ¦ («S» ~> $uppercase) ¦ ($string(«X») ~> $substring(?, 1))`,
	"PN": `"#,##0.00" ¦ "000" ¦ "#.#" ¦ "0%" ¦ "0.0;(0.0)" ¦ "$#,###" ¦ ".00" ¦ "0.000,0" ¦ "#" ¦ "0.0#‰" ¦ "#0.00 kg" ¦ "0,000"`,
	"PI": `"w" ¦ "Ww;o" ¦ "I" ¦ "a" ¦ "#,##0" ¦ "0001" ¦ "1;o" ¦ "W" ¦ "w;o" ¦ "i" ¦ "A" ¦ "#,##,#0" ¦ "0,000"`,
	"PT": `"[Y]-[M01]-[D01]" ¦ "[h]:[m01][P] [Z]" ¦ "[FNn], [D1o] [MNn,*-3]" ¦ "[Y] [W] [d] [f001] [z]" ¦ "[Y,2] [H01][s01]" ¦
		"[Y0001][M01][D01]T[H01][m01][s01][Z0101t]" ¦ "[X0001]-W[W01]-[F1]" ¦ "[Dwo] of [MNn] [Yw]" ¦ "[[[YI]]] [Mi] [PN]" ¦ "[w] [xNn] [E] [C]" ¦ "[Y]-[d]" ¦
		"[M]/[D]/[Y] [h]:[m]:[s].[f001] [P]" ¦ "[D01] [MN,3-3] [Y0001] [H01]:[m01] [Z01:01]"`,
	"C": `n ¦ f ¦ 2 ¦ s ¦ t ¦ o.n ¦ ns[0] ¦ «C» + «C» ¦ «C» * «C» ¦ «C» - «C» ¦ -«C» ¦ «C» & «C» ¦ «C» = «C» ¦ «C» < «C» ¦ «C» and «C» ¦ «C» or «C» ¦ «C» in «C» ¦
		«C» ? «C» : «C» ¦ «C» ~> $string() ¦ «C» /* note */`,
	"R": `/o/ ¦ /(l+)(o)?/ ¦ /[a-c]/i ¦ /\s+/ ¦ /^\w/ ¦ /(?<=l)o|d\b/ ¦ /(\w)\1/ ¦ /[^\x00-\x7f]+/ ¦ /b$/m ¦ /x*/ ¦
		/[\ud800-\udbff][\udc00-\udfff]/ ¦ /^.{15}$/ ¦ /[^\x00-\x7f]/ ¦ /😀|ö/`,
	"B": `true ¦ false ¦ t ¦ («X» = «X») ¦ («X» != «X») ¦ («N» < «N») ¦ («S» >= «S») ¦ («X» > «X») ¦ («X» in «X») ¦ («X» and «X») ¦ («X» or «X») ¦
		$not(«X») ¦ $boolean(«X») ¦ $exists(«X») ¦ $contains(«S», «S») ¦ $contains(«S», «R»)`,
	"L": `ns ¦ ss ¦ os ¦ one ¦ none ¦ grid ¦ [] ¦ os.n ¦ «P» ¦ «P» ¦ [«X»] ¦ [«X», «X»] ¦ [«I»..«I»] ¦ «L»[«F»] ¦ $append(«X», «X») ¦ $reverse(«L») ¦ $sort(«L») ¦ $distinct(«L») ¦
		$sort(os, function($a, $b){$a.n > $b.n}) ¦ $zip(«L», «L») ¦ $split(«S», «S») ¦ $split(«S», «R», «I») ¦ $match(«S», «R») ¦ $keys(«X») ¦ $spread(«X») ¦
		$map(«L», function($v){«V»}) ¦ $map(«L», function($v, $i){[$i, $v]}) ¦ $map(«L», $string) ¦ $filter(«L», function($v){«V»}) ¦ $each(«O», function($v, $k){«V»})`,
	"V": `$v ¦ $v.n ¦ [$v] ¦ $v = 1 ¦ {"v": $v} ¦ $v[0] ¦ «X»`,
	"O": `o ¦ o.o ¦ {} ¦ os[0] ¦ {"a": «X»} ¦ {«S»: «X», "b": «X»} ¦ $merge([«O», «O»]) ¦ $merge(«L») ¦ $sift(«O», function($v){«V»}) ¦ «P»{s: «X»} ¦ os{$string(n): «X»} ¦
		(«O» ~> |«K»|{"n": «X»}|) ¦ («L» ~> |$|«O», ["s"]|)`,
	"K": `os ¦ o ¦ ns ¦ n ¦ s ¦ grid ¦ one ¦ none ¦ z ¦ * ¦ ** ¦ $ ¦ missing`,
	"F": `0 ¦ -1 ¦ 1 ¦ n = 2 ¦ $ > 1 ¦ ns ¦ [0, 1] ¦ [0..1] ¦ «B» ¦ «X»`,
	"P": `os ¦ o ¦ os.os ¦ grid ¦ $$ ¦ «K» ¦ «K»[] ¦ «K»[«F»] ¦ «P».«K» ¦ «P».«K» ¦ «P».«K»[«F»] ¦ «P».«K»[] ¦ («P»)[«F»] ¦ («P») ¦ «P».(«X») ¦ «P».[«X»] ¦ «P».{"k": «X»} ¦ «P».** ¦ («P»)^(n) ¦ («P»)^(>«K», s) ¦ os#$i^(n, >s).[$i, «K»] ¦
		os.os.%.«K» ¦ os.«K»[%.n = 2] ¦ «K»#$i.[$i, «K»] ¦ os#$i[«F»].{"i": $i, "v": «X»} ¦ os@$p.ns@$q[$p.n = $q].[$p.s, «X»] ¦ «P».$string() ¦ «P».$count(«K»)`,
	"X": `null ¦ missing ¦ n ¦ s ¦ ns ¦ o ¦ $ ¦ «N» ¦ «S» ¦ «B» ¦ «L» ¦ «O» ¦ «P» ¦ «N» ¦ «S» ¦ «L» ¦ «P» ¦ («X» ? «X» : «X») ¦ («X» ? «X») ¦ ($v := «X»; «V») ¦
		(function($v){«V»})(«X») ¦ (function($v)<a<n>:x>{«V»})(«X») ¦ $lookup(«X», "n") ¦ («C») ¦ («C») ¦ $eval("n + 1", «O») ¦ $assert(«B») ¦ $single(«L», function($v){«V»})`,
}

// expression spells out a form of a class, which nests no deeper than depth.
func expression(random *rand.Rand, class string, depth int) string {
	choices := strings.Split(forms[class], "¦")
	form := choices[random.IntN(len(choices))]
	for strings.Contains(form, "«") != (depth > 0) && (depth <= 0 || random.IntN(3) > 0) {
		form = choices[random.IntN(len(choices))]
	}
	var text strings.Builder
	for rest, more := strings.TrimSpace(form), true; more; {
		var before, inner string
		before, rest, more = strings.Cut(rest, "«")
		if text.WriteString(before); more {
			inner, rest, _ = strings.Cut(rest, "»")
			text.WriteString(expression(random, inner, depth-1))
		}
	}
	return text.String()
}

// referenceScript prints a line for each expression: its result in a list, or its
// error's code. The line is null where the reference has no answer in JSON, or
// fails by a fault of its own.
const referenceScript = `
const jsonata = require("jsonata"), fs = require("fs");
const questions = JSON.parse(fs.readFileSync(0, "utf8"));
const data = (key, v) => {
  if (typeof v == "function" || v?._jsonata_lambda || v?._jsonata_function || typeof v == "number" && !isFinite(v) ||
      typeof v == "string" && !v.isWellFormed() || Array.isArray(v) && v.includes(undefined)) throw {};
  return v;
};
(async () => {
  const lines = [];
  for (const [text, input] of questions) {
    try {
      const result = await jsonata(text).evaluate(input);
      lines.push(JSON.stringify(result === undefined ? [] : [result], data));
    } catch (e) {
      lines.push(JSON.stringify(e.code ?? null));
    }
  }
  process.stdout.write(lines.join("\n"));
})();`

func TestAgreesWithTheReference(t *testing.T) {
	root, _ := exec.Command("npm", "root", "--global").Output() // without npm, the test is skipped below
	t.Setenv("NODE_PATH", cmp.Or(os.Getenv("NODE_PATH"), strings.TrimSpace(string(root))))
	if exec.Command("node", "-e", `process.exit(+(require("jsonata/package.json").version != "2.0.6"))`).Run() != nil {
		t.Skip("the reference is missing: npm install --global jsonata@2.0.6")
	}
	random := rand.New(rand.NewPCG(*referenceSeed, 0))
	texts, inputs := make([]string, *referenceCount), make([]value.Value, *referenceCount)
	var questions value.List
	for i := range texts {
		texts[i], inputs[i] = expression(random, "X", 2+i%4), generatedInput(t, random)
		questions = append(questions, value.List{value.String(texts[i]), inputs[i]})
	}
	node := exec.Command("node", "-e", referenceScript)
	node.Stdin = strings.NewReader(value.JSON(questions))
	node.Stderr = t.Output()
	out, err := node.Output()
	if err != nil {
		t.Fatal(err)
	}
	severalParts := regexp.MustCompile(`\[.*, .*\]|, "b": |\{(s|\$string\(n\)): `)
	compared := 0
	for i, line := range strings.Split(string(out), "\n") {
		if line == "null" {
			continue
		}
		compared++
		var got value.Value = value.List{}
		result, err := evaluate(context.Background(), texts[i], inputs[i], Options{})
		if failure, failed := errors.AsType[*Error](err); failed {
			got = value.String(failure.Code)
		} else if result != nil {
			got = value.List{result}
		}
		// The reference evaluates the parts of a constructor at once, so of two faults either may come first.
		raced := err != nil && line[0] == '"' && severalParts.MatchString(texts[i])
		if !raced && !value.Equal(got, parseJSON(t, line)) {
			t.Errorf("%s\n  on %s\n got %.200s\nwant %.200s", texts[i], value.JSON(inputs[i]), value.JSON(got), line)
		}
	}
	if compared < len(texts)*9/10 {
		t.Errorf("the reference answered only %d of %d expressions", compared, len(texts))
	}
}
