package draft

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
)

// DefaultModel is the model that the API is asked for.
const DefaultModel = anthropic.ModelClaudeSonnet5_5

// mostTokens is what every current model allows. Its thinking, which is on by default, counts too.
const mostTokens = 64_000

// An api is Anthropic's Messages API.
type api struct {
	messages anthropic.MessageService
	model    string
}

// newAPI builds the one service and not the SDK's whole client, which would read
// credentials from files and link every other service into the program.
func newAPI(key, baseURL, model string) api {
	options := []option.RequestOption{option.WithEnvironmentProduction(), option.WithAPIKey(key)}
	if baseURL != "" {
		options = append(options, option.WithBaseURL(baseURL))
	}
	return api{anthropic.MessageService{Options: options}, model}
}

func (a api) String() string { return a.model }

func (a api) Ask(ctx context.Context, system string, turns []string, heard func(int)) (string, error) {
	request := anthropic.MessageNewParams{Model: anthropic.Model(a.model), MaxTokens: mostTokens, System: []anthropic.TextBlockParam{{Text: system}}}
	for i, turn := range turns {
		message := anthropic.NewUserMessage
		if i%2 == 1 {
			message = anthropic.NewAssistantMessage
		}
		request.Messages = append(request.Messages, message(anthropic.NewTextBlock(turn)))
	}
	var whole anthropic.Message
	stream := a.messages.NewStreaming(ctx, request, option.WithMiddleware(watch(&whole)))
	defer stream.Close()
	var text strings.Builder
	for _, block := range whole.Content {
		text.WriteString(block.Text)
	}
	stop, details, thought := whole.StopReason, whole.StopDetails.Explanation, 0
	for stream.Next() {
		event := stream.Current()
		text.WriteString(event.ContentBlock.Text + event.Delta.Text)
		stop, details = cmp.Or(event.Delta.StopReason, stop), cmp.Or(event.Delta.StopDetails.Explanation, details)
		thought += len(event.Delta.Thinking)
		if heard(thought + text.Len()); text.Len() > longestAnswer {
			return "", errTooLong
		}
	}
	if err := stream.Err(); err != nil {
		return "", explain(err)
	}
	switch stop {
	case anthropic.StopReasonEndTurn, anthropic.StopReasonStopSequence:
		return text.String(), nil
	case anthropic.StopReasonRefusal:
		return "", fmt.Errorf("the model refused to answer (%s); another, named with --ai-model, may not", cmp.Or(details, "no reason was given"))
	case anthropic.StopReasonMaxTokens, anthropic.StopReasonModelContextWindowExceeded:
		return "", fmt.Errorf("%w (stop reason %s): the machine is too large for one answer, so leave out --ai", errCutOff, stop)
	case "":
		return "", fmt.Errorf("%w: the stream ended early", errCutOff)
	}
	return "", fmt.Errorf("%w (stop reason %s)", errCutOff, stop)
}

// longestPause is the longest Retry-After that is waited out.
const longestPause = 10 * time.Second

// watch keeps the SDK from waiting out a long rate limit, which would look like a slow
// model. It also reads into whole the answer of a gateway that does not stream.
func watch(whole *anthropic.Message) option.Middleware {
	return func(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		response, err := next(request)
		if err != nil {
			return response, err
		}
		if pause, _ := time.ParseDuration(response.Header.Get("Retry-After") + "s"); pause > 0 {
			if deadline, has := request.Context().Deadline(); pause > longestPause || has && pause > time.Until(deadline) {
				response.Header.Set("X-Should-Retry", "false")
			}
		}
		if response.StatusCode == http.StatusOK && strings.HasPrefix(response.Header.Get("Content-Type"), "application/json") {
			body := response.Body
			defer body.Close()
			response.Body = http.NoBody
			if err := json.NewDecoder(io.LimitReader(body, longestAnswer)).Decode(whole); err != nil {
				return response, fmt.Errorf("its answer is no message: %w", err)
			}
		}
		return response, nil
	}
}

// explain puts an error of the API into words. The SDK has already retried those that may pass.
func explain(err error) error {
	refused, ok := errors.AsType[*anthropic.Error](err)
	if !ok {
		return fmt.Errorf("the request to the Anthropic API failed: %w", err)
	}
	what := "the Anthropic API gave an error"
	switch {
	case refused.StatusCode == http.StatusTooManyRequests || refused.Type() == "rate_limit_error":
		what = "the Anthropic API's rate limit is reached; try again later"
	case refused.StatusCode == http.StatusUnauthorized:
		what = "the Anthropic API does not accept the key in " + KeyVariable
	case refused.StatusCode == http.StatusPaymentRequired || refused.StatusCode == http.StatusForbidden:
		what = "the account of the key in " + KeyVariable + " may not make this request"
	case refused.StatusCode == http.StatusRequestEntityTooLarge:
		what = "the machine is too large for the Anthropic API; leave out --ai"
	case refused.StatusCode == http.StatusNotFound && refused.Type() != "not_found_error":
		what = "there is no Anthropic API at that address; check ANTHROPIC_BASE_URL"
	case refused.StatusCode == http.StatusNotFound:
		what = "the Anthropic API does not know the model; name another with --ai-model"
	case refused.Type() == "overloaded_error":
		what = "the Anthropic API is overloaded; try again later"
	}
	return fmt.Errorf("%s (%s: %s)", what, cmp.Or(string(refused.Type()), fmt.Sprint("HTTP ", refused.StatusCode)), cmp.Or(refused.Message, "no message"))
}
