// Package http holds the states that check the answer to an HTTP request.
package http

import "gosalt/states"

func States() []states.Definition {
	return []states.Definition{
		states.Define[Query]("http.query", "Makes a request, and fails unless the answer has a given text or status."),
		states.Define[WaitForSuccessfulQuery]("http.wait_for_successful_query", "Repeats a request until the answer has a given text or status."),
	}
}
