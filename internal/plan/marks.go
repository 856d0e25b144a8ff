package plan

// Marked returns source with the ticks of p and no others, as far as its boxes can be found.
// Unlike Follow it also serves a file that is invalid.
func (p *Plan) Marked(source []byte) []byte {
	d := scan(p.Name, source)
	d.keepMarks(p, align(p.boxEntries(), d.boxEntries()))
	return d.source
}
