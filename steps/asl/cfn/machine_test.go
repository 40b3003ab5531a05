package cfn

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"pgregory.net/rapid"

	"cliplan/lang"
	"cliplan/lang/property"
	"cliplan/lang/value"
)

type files = map[string]string

func find(t testing.TB, content files, path string) ([]*Machine, hcl.Diagnostics) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range content {
		if err := lang.WriteFile(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	return Find(&lang.Files{Dir: dir}, path, hcl.Range{})
}

func resolve(t testing.TB, content files, given map[string]string) (*Definition, string) {
	t.Helper()
	machines, diags := find(t, content, "template.yaml")
	var d *Definition
	if len(diags) == 0 {
		d, diags = machines[0].Resolve(given)
	}
	if len(diags) > 0 {
		return nil, fmt.Sprintf("%s:%d: %s", diags[0].Subject.Filename, diags[0].Subject.Start.Line, diags[0].Summary)
	}
	return d, value.JSON(d.Root.Value)
}

const surroundings = `
Transform: AWS::Serverless-2016-10-31
Parameters:
  Env: {Type: String, Default: dev}
  Version: {Type: String, Default: 1.10}
  Subnets: {Type: CommaDelimitedList, Default: "a, b"}
  AlertTopicArn: {Type: String}
  Tier: {Type: String, AllowedValues: [gold, tin]}
  Stored: {Type: "AWS::SSM::Parameter::Value<String>", Default: /path}
Mappings:
  Sizes: {dev: {Max: 2}}
Conditions:
  Prod: !Equals [!Ref Env, prod]
  Test: !And [!Not [!Condition Prod], !Or [false, true]]
  Gold: !Equals [!Ref Tier, gold]
  Loop: !Not [!Condition Loop]
Resources:
  Charge: {Type: AWS::Serverless::Function, Properties: {FunctionName: !Sub "${Env}-charge", AutoPublishAlias: blue}}
  Jobs: {Type: AWS::SQS::Queue}
  News: {Type: AWS::SNS::Topic}
  Files: {Type: AWS::S3::Bucket}
  Crawl: {Type: AWS::Glue::Crawler, Properties: {Name: nightly}}
  Self: {Type: AWS::SQS::Queue, Properties: {QueueName: !Ref Self}}
  M:
    Type: AWS::Serverless::StateMachine
    Properties:
`

func TestFunctions(t *testing.T) {
	for _, row := range [][2]string{
		{`!Ref Charge`, `"dev-charge"`},
		{`!GetAtt Charge.Arn`, `"arn:aws:lambda:us-east-1:123456789012:function:dev-charge"`},
		{`!Ref Charge.Alias`, `"arn:aws:lambda:us-east-1:123456789012:function:dev-charge:blue"`},
		{`!GetAtt ChargeRole.Arn`, `"arn:aws:iam::123456789012:role/ChargeRole-Arn"`},
		{`!Ref Jobs`, `"https://sqs.us-east-1.amazonaws.com/123456789012/Jobs"`},
		{`!GetAtt [Jobs, QueueName]`, `"Jobs"`},
		{`{Ref: News}`, `"arn:aws:sns:us-east-1:123456789012:News"`},
		{`!Sub "${Files.Arn}/${!Key} ${AWS::URLSuffix} ${Version}"`, `"arn:aws:s3:::files/${Key} amazonaws.com 1.10"`},
		{`!GetAtt Crawl.Arn`, `"arn:aws:glue:us-east-1:123456789012:crawler/nightly"`},
		{`!Sub ["${a}-${Env}", {a: !Select [1, !Split [":", "x:y"]]}]`, `"y-dev"`},
		{`!Join ["+", !Ref Subnets]`, `"a+b"`},
		{`!FindInMap [Sizes, !Ref Env, Max]`, `2`},
		{`!FindInMap [Sizes, prod, Max, {DefaultValue: 9}]`, `9`},
		{`[!If [Prod, !Ref Missing, !Ref "AWS::NoValue"], !If [Test, 1, 2]]`, `[1]`},
		{`!Select [0, !GetAZs ""]`, `"us-east-1a"`},
		{`[!Base64 a, {"Fn::Length": !Ref Subnets}, {"Fn::ToJsonString": {a: !Ref Env}}]`, `["YQ==",2,"{\"a\":\"dev\"}"]`},
		{`[!Ref AlertTopicArn, !Ref Tier, !Ref Stored, !ImportValue "net:vpc"]`, `["arn:aws:sns:us-east-1:123456789012:AlertTopicArn","gold","Stored","net-vpc"]`},
		{`{Resource: !Ref Stored}`, `{"Resource":"arn:aws:lambda:us-east-1:123456789012:function:Stored"}`},
		{`[yes, Off, "no", !!str on, !Sub no, nO]`, `[true,false,"no","on","no","nO"]`},
		{`{Condition: "{% true %}"}`, `{"Condition":"{% true %}"}`},

		{`!Ref Jbos`, `template.yaml:28: "Jbos" is neither a parameter nor a resource of this template; did you mean "Jobs"?`},
		{`!If [Gold, 1, 2]`, `template.yaml:15: this depends on Tier, which is known only on deployment; give it a value with substitutions = { "Tier"`},
		{`!FindInMap [Sizes, !Ref "AWS::Region", Max]`, `template.yaml:28: the mapping has no key "us-east-1"; give AWS::Region one of dev`},
		{`!If [Loop, 1, 2]`, `template.yaml:16: this value depends on itself`},
		{`!Ref Self`, `template.yaml:23: this value depends on itself`},
		{`!Cidr [a, 1, 2]`, `template.yaml:28: cliplan cannot work out Fn::Cidr`},
		{`!Join ["", [[a]]]`, `template.yaml:28: expected text here`},
		{`!Select [2, [a]]`, `template.yaml:28: Fn::Select has the index 2 for a list of 1`},
	} {
		_, got := resolve(t, files{"template.yaml": surroundings + "      Definition:\n        V: " + row[0]}, nil)
		if got != `{"V":`+row[1]+`}` && !strings.HasPrefix(got, row[1]) {
			t.Errorf("%s\n got %s\nwant %s", row[0], got, row[1])
		}
	}
}

func TestSubstitutionsOverride(t *testing.T) {
	d, got := resolve(t, files{"template.yaml": surroundings + `
      Type: !If [Gold, STANDARD, EXPRESS]
      Name: !Sub ${Env}-orders
      DefinitionSubstitutions: {A: !Ref Jobs, B: !Ref Missing, Unused: !Ref Missing}
      Definition: {"${B}": ["${A}", "${C}", !GetAtt Charge.Arn, !Ref Stored]}`},
		map[string]string{"Tier": "tin", "Env": "qa", "B": "b", "Charge.Arn": "mine", "AWS::Region": "cn-north-1"})
	if want := `{"b":["https://sqs.cn-north-1.amazonaws.com.cn/123456789012/Jobs","${C}","mine","Stored"]}`; got != want {
		t.Fatalf("got %s", got)
	}
	if got := fmt.Sprint(d.Type, " ", d.Name, d.StandIns); got != "EXPRESS qa-orders[Stored]" {
		t.Errorf("got %s", got)
	}
}

func TestPositionsLieInTheUsersFile(t *testing.T) {
	for name, row := range map[string]struct{ properties, file string }{
		"object":  {`Definition: {A: !Ref Env, Next: "here"}`, "template.yaml"},
		"block":   {"DefinitionString: !Sub |\r\n        {\"A\": \"${Env}\",\r\n\r\n         \"Next\": \"here\"}", "template.yaml"},
		"single":  {`DefinitionString: '{"A": "it''s", "Next": "here"}'`, "template.yaml"},
		"joined":  {`DefinitionString: !Join ["", ["{\n\"A\": \"\u00e9é", !Ref Env, "\",\n \"Next\": \"here\"}"]]`, "template.yaml"},
		"json":    {"DefinitionUri: d.json\n      DefinitionSubstitutions: {N: 12345678}", "d.json"},
		"yaml":    {"DefinitionUri: ./d.yaml", "d.yaml"},
		"include": {`Definition: {"Fn::Transform": {Name: "AWS::Include", Parameters: {Location: d.yaml}}}`, "d.yaml"},
	} {
		d, got := resolve(t, files{
			"template.yaml": surroundings + "      " + row.properties,
			"d.json":        `{"A": ${N}, "Next": "here"}`, "d.yaml": "A: 1\nNext: \"here\"\n",
		}, nil)
		if d == nil {
			t.Errorf("%s: %s", name, got)
			continue
		}
		span := d.Root.Get("Next").Span
		if text := d.Source.Text[span.Start:span.End]; d.Source.Name != row.file || strings.Trim(text, `\"`) != "here" {
			t.Errorf("%s: Next is at %q of %s", name, text, d.Source.Name)
		}
	}
}

func TestDefinitionsThatCannotBeRead(t *testing.T) {
	for _, row := range [][2]string{
		{`DefinitionUri: s3://bucket/key`, "template.yaml:27: this file is in S3"},
		{`DefinitionUri: gone.json`, "template.yaml:27: cannot read gone.json"},
		{`Name: x`, "template.yaml:24: the machine has no Definition"},
		{"DefinitionString: |\n        {\"a\": 1,\n         oops}", "template.yaml:29: the definition cannot be read: expected a key"},
		{"Type: FAST\n      Definition: {}", "template.yaml:27: a machine's type is STANDARD or EXPRESS"},
	} {
		if _, got := resolve(t, files{"template.yaml": surroundings + "      " + row[0]}, nil); !strings.HasPrefix(got, row[1]) {
			t.Errorf("%s\n got %s\nwant %s", row[0], got, row[1])
		}
	}
}

func TestCDKApp(t *testing.T) {
	hash, other := strings.Repeat("a1", 32), strings.Repeat("b2", 32)
	machine := func(id, properties string) string {
		return fmt.Sprintf(`%q: {"Type": "AWS::StepFunctions::StateMachine", "Properties": {%s}}`, id, properties)
	}
	machines, diags := find(t, files{
		"cdk.out/manifest.json": `{"artifacts": {
			"Shop": {"type": "aws:cloudformation:stack", "environment": "aws://unknown-account/unknown-region", "properties": {"templateFile": "Shop.template.json"}},
			"assembly-Prod": {"type": "cdk:cloud-assembly", "properties": {"directoryName": "assembly-Prod", "displayName": "Prod"}}}}`,
		"cdk.out/Deleted.template.json": `{"Resources": {` + machine("Old", "") + `}}`,
		"cdk.out/Shop.assets.json":      `{"files": {"` + hash + `": {"source": {"path": "Inner.nested.template.json"}}}}`,
		"cdk.out/Shop.template.json": `{"Resources": {"Fn12345678": {"Type": "AWS::Lambda::Function"},
			"JobsNestedStackJobsNestedStackResource218E8484": {"Type": "AWS::CloudFormation::Stack", "Properties": {"Parameters": {"p": {"Ref": "Fn12345678"}},
				"TemplateURL": {"Fn::Join": ["", ["https://s3.", {"Ref": "AWS::Region"}, "/` + hash + `.json"]]}}},` +
			machine("OrdersA9B65338", `"Definition": [{"Fn::GetAtt": ["JobsNestedStackJobsNestedStackResource218E8484", "Outputs.o"]}, {"Fn::ImportValue": "region"}]`) + `}}`,
		"cdk.out/Inner.nested.template.json": `{"Parameters": {"p": {"Type": "String"}}, "Outputs": {"o": {"Value": {"Ref": "Import98530AF4"}}},
			"Resources": {` + machine("Import98530AF4", `"Definition": [{"Ref": "p"}]`) + `}}`,
		"cdk.out/assembly-Prod/manifest.json": `{"artifacts": {"ProdShop": {"type": "aws:cloudformation:stack", "displayName": "Prod/Shop (shop)",
			"environment": "aws://111122223333/eu-west-1", "properties": {"templateFile": "P.template.json"}}}}`,
		"cdk.out/assembly-Prod/P.assets.json": `{"files": {"` + other + `": {"source": {"path": "../asset.json"}}}}`,
		"cdk.out/asset.json":                  `{"in": "${R}"}`,
		"cdk.out/assembly-Prod/P.template.json": `{"Outputs": {"x": {"Value": {"Ref": "AWS::Region"}, "Export": {"Name": "region"}}}, "Resources": {` +
			machine("OrdersA9B65338", `"DefinitionS3Location": {"Bucket": "b", "Key": "`+other+`.json"}, "DefinitionSubstitutions": {"R": {"Ref": "AWS::AccountId"}}`) + `}}`,
	}, "cdk.out")
	if got := fmt.Sprint(names(machines)); len(diags) > 0 || got != "[Import Shop-Orders Prod-Shop-Orders]" {
		t.Fatalf("got %s, %v", got, diags)
	}
	for id, want := range map[string]string{
		"Import98530AF4":   `["Fn"]`,
		"Jobs/Import":      `["Fn"]`,
		"Shop-Orders":      `["arn:aws:states:us-east-1:123456789012:stateMachine:Import","eu-west-1"]`,
		"Prod/Shop/Orders": `{"in":"111122223333"}`,
		"Orders":           "it holds several state machines; name one of Shop-Orders, Prod-Shop-Orders",
		"":                 "it holds several state machines; name one of Import, Shop-Orders, Prod-Shop-Orders",
		"Imprt":            `it holds no state machine "Imprt"; did you mean "Import"?`,
	} {
		m, err := Select(machines, id)
		got := fmt.Sprint(err)
		if err == nil {
			d, diags := m.Resolve(nil)
			if got = diags.Error(); d != nil {
				got = value.JSON(d.Root.Value)
			}
		}
		if got != want {
			t.Errorf("%q\n got %s\nwant %s", id, got, want)
		}
	}
}

func TestStackThatNestsItself(t *testing.T) {
	_, got := resolve(t, files{"template.yaml": "Resources:\n  A: {Type: AWS::Serverless::Application, Properties: {Location: template.yaml}}"}, nil)
	if got != "template.yaml:2: this nested stack holds itself" {
		t.Errorf("got %s", got)
	}
}

func TestRealTemplates(t *testing.T) {
	paths, _ := filepath.Glob("../../../../shared/corpus/asl-real/*/template.y*ml")
	if len(paths) == 0 {
		t.Skip("the corpus of real templates is not here")
	}
	dir, _ := os.Getwd()
	var refused []string
	for _, path := range paths {
		machines, diags := Find(&lang.Files{Dir: dir}, path, hcl.Range{})
		for _, m := range machines {
			_, more := m.Resolve(nil)
			diags = append(diags, more...)
		}
		if len(diags) > 0 || len(machines) == 0 {
			refused = append(refused, filepath.Base(filepath.Dir(path)))
		}
	}
	// The first names a file that does not exist, and the second one in S3.
	if got := fmt.Sprint(refused); got != "[account-vending-machine emit-and-wait]" {
		t.Errorf("refused %s", got)
	}
}

func TestAlignFindsEveryLetter(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		decoded := rapid.StringOf(rapid.RuneFrom([]rune("nrtu\\\"' \n\té"))).Draw(t, "text")
		source := value.JSON(value.String(decoded))
		for i, at := range align(source, 0, decoded)[:len(decoded)] {
			if strings.IndexByte("nrtu'", decoded[i]) >= 0 && source[at] != decoded[i] {
				t.Fatalf("byte %d is placed at %d of %s", i, at, source)
			}
		}
	})
}

func FuzzResolve(f *testing.F) {
	f.Add(`DefinitionString: !Sub ['{"a": "${x} ${Charge.Arn}"}', {x: !Join [a, !Ref Subnets]}]`)
	f.Add(`Definition: {a: !If [Test, !Select [0, !Split [a, b]], !FindInMap [Sizes, dev, Max]]}`)
	f.Fuzz(func(t *testing.T, properties string) {
		machines, _ := find(t, files{"template.yaml": surroundings + "      " + properties}, "template.yaml")
		for _, m := range machines {
			if d, diags := m.Resolve(nil); (d == nil || d.Root == nil) != diags.HasErrors() {
				t.Errorf("got %v and %v", d, diags)
			}
		}
	})
}
