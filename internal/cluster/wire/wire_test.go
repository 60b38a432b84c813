package wire

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode"
)

func itemsOf(list ...[]byte) Items { return NewBatch(list).Items(0, len(list)) }

var (
	sampleTask = Task{
		Coordinator: math.MaxUint64, Attempt: 300, Announce: true, RoundItems: 5, Kind: "loglik",
		Settings: []byte("{}"), Items: itemsOf([]byte("one"), nil), Chunks: []Chunk{{Hash: Hash{1}, Size: 1000, Width: 3, Detail: "rows", Skip: 1}, {Hash: Hash{2}, Size: 1, Width: 1, Spare: 1}},
	}
	sampleResult  = Result{Attempt: 300, Outcome: Failed, Busy: 1e9, Problem: "no luck", Values: make(Values, 16)}
	sampleCancel  = Cancel{Coordinator: 7, Attempt: 300}
	sampleRequest = PieceRequest{Hash: Hash{3}, Offset: 1 << 20, Then: []Hash{{4}, {5}}}
)

func checkCodec[M any](t *testing.T, want M, data []byte, decode func([]byte) (M, error)) {
	t.Helper()
	if got, err := decode(data); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	for size := range data {
		if _, err := decode(data[:size]); err == nil {
			t.Errorf("a %T cut to %d bytes was accepted", want, size)
		}
	}
	if _, err := decode(append(data, 0)); err == nil {
		t.Errorf("a %T with an extra byte was accepted", want)
	}
}

func TestBinaryMessages(t *testing.T) {
	checkCodec(t, sampleTask, sampleTask.Append(nil), DecodeTask)
	checkCodec(t, sampleResult, sampleResult.Append(nil), DecodeResult)
	checkCodec(t, sampleCancel, sampleCancel.Encode(), DecodeCancel)
	checkCodec(t, sampleRequest, sampleRequest.Encode(), DecodePieceRequest)
}

func TestItemsAreCutAlikeByBatchAndList(t *testing.T) {
	list := [][]byte{[]byte("one"), {}, make([]byte, 200), []byte("four")}
	batch := NewBatch(list)
	for first := range list {
		for end := first; end <= len(list); end++ {
			for _, items := range []Items{batch.Items(first, end), itemsOf(list...).Slice(first, end)} {
				got := [][]byte{}
				for _, item := range items.All() {
					got = append(got, item)
				}
				if !reflect.DeepEqual(got, list[first:end]) || items.Len() != end-first {
					t.Errorf("items %d to %d: got %q", first, end, got)
				}
			}
		}
	}
}

func TestTaskLimits(t *testing.T) {
	for name, spoil := range map[string]func(*Task){
		"no items":    func(task *Task) { task.Items = Items{} },
		"no chunks":   func(task *Task) { task.Chunks = nil },
		"many items":  func(task *Task) { task.Items = itemsOf(make([][]byte, MaxItems+1)...) },
		"many chunks": func(task *Task) { task.Chunks = slices.Repeat(task.Chunks, MaxChunks) },
		"many values": func(task *Task) { task.Chunks = []Chunk{{Width: MaxValues}} },
		"huge chunk":  func(task *Task) { task.Chunks = []Chunk{{Size: MaxChunkBytes + 1, Width: 1}} },
		"huge round":  func(task *Task) { task.RoundItems = -1 },
	} {
		task := sampleTask
		spoil(&task)
		if _, err := DecodeTask(task.Append(nil)); err == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func TestPoolNamesCannotChangeASubject(t *testing.T) {
	for _, name := range []string{"a.b", "*", ">", "a b", "a\n", "a\r\nPUB x", "é", strings.Repeat("a", 65)} {
		if _, err := NewSubjects(name); err == nil {
			t.Errorf("the pool name %q was accepted", name)
		}
	}
	subjects, err := NewSubjects("")
	if got := subjects.Task(255); err != nil || got != "cs.default.v2.w.00000000000000ff.task" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestHeartbeatChecks(t *testing.T) {
	for text, valid := range map[string]bool{
		`{"worker":1,"phase":"serving","slots":2,"later":true}`: true,
		`{"worker":"a.>","phase":"serving","slots":2}`:          false,
		`{"worker":1,"phase":"serving","slots":0}`:              false,
		`{"worker":1,"phase":"serving","slots":1000000000}`:     false,
		`{"worker":1,"phase":"asleep","slots":2}`:               false,
	} {
		if _, err := DecodeHeartbeat([]byte(text)); (err == nil) != valid {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range [][]byte{
		nil, sampleTask.Append(nil), sampleResult.Append(nil), sampleCancel.Encode(), sampleRequest.Encode(),
		AppendNumbers(nil, 1, 1, 0, 1, math.MaxUint64), slices.Repeat([]byte{0xff}, 40),
		[]byte(`{"phase":"left","slots":1,"host":"\u001b[2J","label":"a\nb","attempts":{"1":[2]}}`),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var texts string
		if task, err := DecodeTask(data); err == nil {
			if again, err := DecodeTask(task.Append(nil)); err != nil || !reflect.DeepEqual(again, task) {
				t.Errorf("%+v became %+v, %v", task, again, err)
			}
		}
		if result, err := DecodeResult(data); err == nil {
			texts += result.Problem
		}
		if beat, err := DecodeHeartbeat(data); err == nil {
			texts += beat.Host + beat.Kernel
		}
		if fit, err := DecodeFit(data); err == nil {
			texts += fit.Label
		}
		if request, err := DecodePieceRequest(data); err == nil && request.Offset < 0 {
			t.Errorf("the offset is %d", request.Offset)
		}
		if cancel, err := DecodeCancel(data); err == nil && len(cancel.Encode()) > len(data) {
			t.Errorf("%+v came from too few bytes", cancel)
		}
		if strings.ContainsFunc(texts, unicode.IsControl) {
			t.Errorf("%q has control characters", texts)
		}
	})
}
