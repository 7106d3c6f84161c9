package wire

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// MaxFromNode bounds one message of a node, and MaxToNode one of the controller.
	MaxFromNode = 16 << 20
	MaxToNode   = 256 << 20
	// maxCommas bounds the items of a message, each of which takes far more memory than text.
	maxCommas = 500_000
	// flushInterval is how long a message that is only posted may wait for others.
	flushInterval = 100 * time.Millisecond
	bufferSize    = 64 << 10
)

// ErrMalformed is the fault of anything received that gosalt would not send.
var ErrMalformed = errors.New("received a malformed message")

// Link is one end of a connection. It sends signs of life, and a read or write that stalls for the
// silence limit fails with os.ErrDeadlineExceeded. One goroutine may receive while any number send.
type Link[Out, In any] struct {
	reader  *bufio.Reader
	silence atomic.Int64
	closed  chan struct{}

	mutex  sync.Mutex
	writer *bufio.Writer
}

// NewLink takes files that have deadlines, such as pipes.
func NewLink[Out, In any](in, out *os.File, silence time.Duration) *Link[Out, In] {
	l := &Link[Out, In]{closed: make(chan struct{})}
	l.SetSilenceLimit(silence)
	l.reader = bufio.NewReaderSize(watched{in, &l.silence}, bufferSize)
	l.writer = bufio.NewWriterSize(watched{out, &l.silence}, bufferSize)
	return l
}

// SetSilenceLimit takes effect with the next read or write.
func (l *Link[Out, In]) SetSilenceLimit(limit time.Duration) { l.silence.Store(int64(limit)) }

// KeepAlive sends what is posted, and signs of life, until Close.
func (l *Link[Out, In]) KeepAlive() {
	ticker := time.NewTicker(flushInterval)
	defer ticker.Stop()
	for last := time.Now(); ; {
		select {
		case <-l.closed:
			return
		case <-ticker.C:
		}
		sign := ""
		if time.Since(last) > time.Duration(l.silence.Load())/5 {
			sign, last = "{}\n", time.Now()
		}
		if l.SendText(sign) != nil {
			return
		}
	}
}

// Close ends KeepAlive, and leaves the files open.
func (l *Link[Out, In]) Close() { close(l.closed) }

// Post queues a message, so that many small ones share a packet.
func (l *Link[Out, In]) Post(message Out) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return json.NewEncoder(l.writer).Encode(message)
}

// Send sends a message at once, after those posted.
func (l *Link[Out, In]) Send(message Out) error {
	if err := l.Post(message); err != nil {
		return err
	}
	return l.SendText("")
}

// SendText sends text as it is.
func (l *Link[Out, In]) SendText(text string) error {
	return l.SendAll(bytes.NewBufferString(text))
}

// SendAll sends all that content holds, as it is.
func (l *Link[Out, In]) SendAll(content io.Reader) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if _, err := io.Copy(l.writer, content); err != nil {
		return err
	}
	return l.writer.Flush()
}

// Line returns the next line, without its end.
func (l *Link[Out, In]) Line(limit int) ([]byte, error) {
	var line []byte
	for {
		part, err := l.reader.ReadSlice('\n')
		switch line = append(line, part...); {
		case len(line) > limit:
			return nil, fmt.Errorf("received a message larger than the limit of %d KiB", limit>>10)
		case err == nil:
			return line[:len(line)-1], nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return nil, err
		}
	}
}

// Receive returns the next message, and its size.
func (l *Link[Out, In]) Receive(limit int) (message In, size int, err error) {
	line, err := l.Line(limit)
	// The decoder's own error would quote the line, which may hold secrets.
	if err == nil && (bytes.Count(line, []byte(",")) > maxCommas || json.Unmarshal(line, &message) != nil) {
		err = ErrMalformed
	}
	return message, len(line), err
}

// watched gives each read and write a deadline of its own.
type watched struct {
	file  *os.File
	limit *atomic.Int64
}

func (w watched) deadline() time.Time { return time.Now().Add(time.Duration(w.limit.Load())) }

func (w watched) Read(buffer []byte) (int, error) {
	if err := w.file.SetReadDeadline(w.deadline()); err != nil {
		return 0, err
	}
	return w.file.Read(buffer)
}

func (w watched) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		err = w.file.SetWriteDeadline(w.deadline())
		if err == nil {
			var count int
			count, err = w.file.Write(data[written:min(written+bufferSize, len(data))])
			written += count
		}
	}
	return written, err
}
