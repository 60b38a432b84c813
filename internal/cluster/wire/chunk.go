package wire

import (
	"crypto/sha256"
	"encoding/hex"
)

// MaxChunkBytes limits the encoded size of a chunk.
const MaxChunkBytes = 1 << 30

// Hash is the SHA-256 of an encoded chunk.
type Hash [sha256.Size]byte

// HashOf names a chunk by its content.
func HashOf(encoded []byte) Hash { return sha256.Sum256(encoded) }

// String abbreviates the hash for messages.
func (h Hash) String() string { return hex.EncodeToString(h[:6]) }

// Chunk refers to the data of one column of a grid.
type Chunk struct {
	Hash Hash
	// Size is the length of the encoded chunk.
	Size int
	// Width is the number of values that the chunk yields for each item.
	Width int
	// Detail is what the task's kind needs to know of this column, besides its data.
	Detail string
	// Skip and Spare count the task's first and last items that are not asked of this chunk.
	Skip, Spare int
}

// PieceRequest asks for a chunk from Offset on. The reply holds as many bytes
// as suit one message, or none if the coordinator has no such chunk.
type PieceRequest struct {
	Hash   Hash
	Offset int
	// Then names chunks to follow it in the reply, up to the first that is absent or does not fit whole.
	Then []Hash
}

// Encode returns the request's binary form.
func (p PieceRequest) Encode() []byte {
	encoded := AppendNumbers(p.Hash[:], uint64(p.Offset), uint64(len(p.Then)))
	for _, hash := range p.Then {
		encoded = append(encoded, hash[:]...)
	}
	return encoded
}

// DecodePieceRequest reverses Encode.
func DecodePieceRequest(data []byte) (PieceRequest, error) {
	in := NewReader(data)
	request := PieceRequest{Hash: in.hash(), Offset: in.AtMost("the offset", MaxChunkBytes)}
	for range in.AtMost("the number of chunks", MaxChunks) {
		request.Then = append(request.Then, in.hash())
	}
	return request, in.Finish("chunk request")
}

// BodyLimit is the most bytes of items, values or chunk data in one message,
// given the server's limit. It leaves room for the rest of the message.
func BodyLimit(maxPayload int64) int {
	const roomiest = 768 << 10
	return int(min(maxPayload*3/4, roomiest))
}
