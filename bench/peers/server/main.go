// Command server is an MCP server that costs almost nothing: it lists as many tools
// as its argument says, and answers each call with the call's own parameters.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
)

type object = map[string]any

func main() {
	count, _ := strconv.Atoi(os.Args[1])
	schema := object{"type": "object", "properties": object{"name": object{"type": "string", "description": "Which one."}}}
	tools := make([]object, count)
	for i := range tools {
		tools[i] = object{"name": fmt.Sprint("tool", i), "description": "Does one thing.", "inputSchema": schema, "outputSchema": schema}
	}
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); ; {
		var request struct {
			ID, Params json.RawMessage
			Method     string
		}
		if in.Decode(&request) != nil {
			return
		}
		results := map[string]object{
			"initialize": {"protocolVersion": "2025-06-18", "capabilities": object{"tools": object{}}},
			"tools/list": {"tools": tools},
			"tools/call": {"content": []object{}, "structuredContent": request.Params},
			"ping":       {},
		}
		if request.ID != nil && out.Encode(object{"jsonrpc": "2.0", "id": request.ID, "result": results[request.Method]}) != nil {
			return
		}
	}
}
