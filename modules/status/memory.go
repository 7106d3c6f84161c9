package status

import (
	"context"
	"math"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

const kibibyte = 1024

func memoryInfo(text string) value.Value {
	info := value.NewDict()
	for _, words := range rows(text, 2) {
		entry := value.NewDict().With("value", value.Str(words[1]))
		if len(words) > 2 {
			entry.With("unit", value.Str(words[2]))
		}
		info.With(strings.TrimSuffix(words[0], ":"), entry)
	}
	return info
}

func inBytes(kibibytes int64) value.Value { return value.Int(kibibytes * kibibyte) }

// percent has one decimal, and is 0 of nothing.
func percent(part, all int64) value.Value {
	return value.Float(math.Round(1000*float64(part)/float64(max(all, 1))) / 10)
}

func totalMemory(text string) value.Value { return inBytes(counters(text)["MemTotal"]) }

// virtualMemory counts as used what is not available, as free(1) does.
func virtualMemory(text string) value.Value {
	size := counters(text)
	available, told := size["MemAvailable"]
	if !told {
		available = size["MemTotal"] // a simulated node is idle
	}
	used := size["MemTotal"] - available
	return value.NewDict().With("total", inBytes(size["MemTotal"])).With("available", inBytes(available)).
		With("percent", percent(used, size["MemTotal"])).With("used", inBytes(used)).
		With("free", inBytes(size["MemFree"])).With("active", inBytes(size["Active"])).
		With("inactive", inBytes(size["Inactive"])).With("buffers", inBytes(size["Buffers"])).
		With("cached", inBytes(size["Cached"]+size["SReclaimable"])).With("shared", inBytes(size["Shmem"])).
		With("slab", inBytes(size["Slab"]))
}

type swapCall struct{}

func (swapCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	memory, err := read(h, "/proc/meminfo")
	if err != nil {
		return nil, err
	}
	traffic, _ := read(h, "/proc/vmstat") // without it, both figures are 0
	const page = 4                        // in KiB, as psutil has it
	pages := counters(traffic)
	size := counters(memory)
	used := size["SwapTotal"] - size["SwapFree"]
	return value.NewDict().With("total", inBytes(size["SwapTotal"])).With("used", inBytes(used)).
		With("free", inBytes(size["SwapFree"])).With("percent", percent(used, size["SwapTotal"])).
		With("sin", inBytes(page*pages["pswpin"])).With("sout", inBytes(page*pages["pswpout"])), nil
}
