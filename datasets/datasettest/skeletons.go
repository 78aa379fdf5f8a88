package datasettest

import (
	"fmt"
	"slices"
	"strings"
)

// rows returns each run of width numbers of a clip's frames as a line of text, without its end.
func (c clip) rows(width int) (lines []string) {
	for row := range slices.Chunk(c.frames(frames).RawMatrix().Data, width) {
		lines = append(lines, strings.Trim(fmt.Sprintf("%.5f", row), "[]"))
	}
	return lines
}

// jointRows has a row for each joint: x, y, z and a confidence.
func jointRows(c clip) []byte { return []byte(strings.Join(c.rows(3), " 1.00\r\n") + " 1.00\r\n") }

// utkinect writes recordings that hold every action in turn. Their frame numbers rise in steps of two.
func (w *writer) utkinect() {
	var list []byte
	for subject := 1; subject <= 10; subject++ {
		recording, number := fmt.Sprintf("s%02d_e01", subject), 100
		list = fmt.Appendln(list, recording)
		var text []byte
		for class := 1; class <= w.Classes; class++ {
			list = fmt.Appendf(list, "%s: %d %d\n", actions[class-1], number, number+2*(frames-1))
			for _, row := range (clip{fmt.Sprint(recording, class), class, 60}).rows(60) {
				text, number = fmt.Appendln(text, number, row), number+2
			}
		}
		list = append(list, "carry: NaN NaN\n"...)
		w.files["joints/joints_"+recording+".txt"] = text
	}
	w.files["actionLabel.txt"] = list
}

func (w *writer) florence() {
	var text []byte
	video := 0
	w.each(func(class, subject int) {
		video++
		for _, row := range (clip{fmt.Sprint(video), class, 45}).rows(45) {
			text = fmt.Appendln(text, video, subject, class, row)
		}
	})
	w.files["Florence_3d_actions/Florence_dataset_WorldCoordinates.txt"] = text
}

// ntu writes each take with another subject and camera, and one clip in which nobody was tracked.
func (w *writer) ntu() {
	const name = "nturgb+d_skeletons/S001C%03dP%03dR001A%03d.skeleton"
	w.PerClass = 40
	w.each(func(class, take int) { w.add(trackedBody, class, 75, name, (take-1)%3+1, take, class) })
	w.files[fmt.Sprintf(name, 2, 1, 1)] = []byte("2\n0\n0\n")
}

func trackedBody(c clip) []byte {
	text := fmt.Appendln(nil, frames)
	for joints := range slices.Chunk(c.rows(3), 25) {
		text = append(text, "1\n72057594037931101 0 1 1 1 1 0 0.02 0.05 2\n25\n"...)
		for _, joint := range joints {
			text = fmt.Appendln(text, joint, "277 191 1036 519 -0.2 0.05 0.97 -0.12 2")
		}
	}
	return text
}
