package mcp

import (
	"io"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/ops"
)

func TestAFaultInOneToolIsOnlyThatCallsError(t *testing.T) {
	s := &server{Server: newServer(), supervised: new(ops.Supervised)}
	add(s, "who", bare(func(call) (none, error) { panic("a bug") }), func(io.Writer, none) {})
	ours, theirs := sdk.NewInMemoryTransports()
	_, err := s.Connect(t.Context(), ours, nil)
	require.NoError(t, err)
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(t.Context(), theirs, nil)
	require.NoError(t, err)
	defer client.Close()
	result, err := client.CallTool(t.Context(), &sdk.CallToolParams{Name: "who"})
	require.NoError(t, err)
	require.True(t, result.IsError)
	require.Contains(t, result.Content[0].(*sdk.TextContent).Text, "a bug")
}
