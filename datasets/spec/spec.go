// Package spec holds the keys that describe a dataset in an experiment file: their defaults, and
// every check that needs no data. It is the first stage of package datasets, and the others all read it.
package spec

// Spec describes a dataset in the keys of an experiment file. A zero value means the default.
type Spec struct {
	Use      string    `yaml:"use,omitempty" doc:"A catalogue entry to start from. Any of its keys may be overridden."`
	Path     string    `yaml:"path,omitempty" doc:"A file, folder or archive: absolute, else under the data folder, else beside the experiment file."`
	Download Download  `yaml:"download,omitempty" doc:"Where 'repro data fetch' gets the file that path names."`
	Generate *Generate `yaml:"generate,omitempty" doc:"Generate synthetic action clips in place of a path."`

	Layout      `yaml:",inline"`
	Reading     `yaml:",inline"`
	Preparation `yaml:",inline"`

	Group      Values   `yaml:"group,omitempty" doc:"The fields that together identify a recording, whose samples never straddle a split. Default: the field group."`
	Keep       Keep     `yaml:"keep,omitempty" doc:"Filters on samples and views."`
	Protocol   Protocol `yaml:"protocol,omitempty" doc:"How samples are split and scored."`
	Comparable bool     `yaml:"comparable,omitempty" doc:"Declares that this is the paper's own data and protocol, so that published numbers get a verdict."`
}

// Layout holds the keys that say which files make a sample, and what its fields are.
type Layout struct {
	Files    Values            `yaml:"files,omitempty" doc:"A path pattern whose {fields} label each file, or a list of patterns of which the first that fits applies."`
	Manifest string            `yaml:"manifest,omitempty" doc:"A CSV table with a row for each file: a column named file, and one for each field."`
	Index    string            `yaml:"index,omitempty" doc:"A MAT file that lists name, label and set, as the GrNet and SPDNet authors' index files do."`
	Sigsets  map[string]string `yaml:"sigsets,omitempty" doc:"PaSC signature sets by name. A listed video takes its subject as label, and the name as its field split."`
	Ranges   string            `yaml:"ranges,omitempty" doc:"A list like UTKinect's actionLabel.txt: a line with each recording's name, and below it lines such as 'walk: 252 390'. Each range of frames is a sample."`
	Truth    string            `yaml:"truth,omitempty" doc:"The name, with {fields}, of the file that labels each frame of a recording. Each run of one label is a sample."`

	Labels     string                       `yaml:"labels,omitempty" doc:"The variable, the file or the column (as in 'column 3') that holds a label for each sample."`
	Fields     map[string]string            `yaml:"fields,omitempty" doc:"Further fields, each with the variable, file or column that holds its value for each sample."`
	PerClass   int                          `yaml:"per_class,omitempty" min:"0" doc:"For an array without labels: its samples come in runs of this many, a class after another."`
	ClassSizes string                       `yaml:"class_sizes,omitempty" doc:"Like per_class, for classes of unequal size: the name, with {fields}, of a text file that counts the samples of each."`
	Rename     map[string]map[string]string `yaml:"rename,omitempty" doc:"For each field, new names for some of its values."`
}

// Reading holds the keys that turn a file into matrices.
type Reading struct {
	Format   string   `yaml:"format,omitempty" json:"format,omitempty" enum:"text" doc:"Read the files as numeric text, whatever their extension."`
	Variable string   `yaml:"variable,omitempty" json:"variable,omitempty" doc:"The array to read from a MAT, NPZ or JSON file. Dots enter structs, and {fields} match several arrays."`
	Sparse   bool     `yaml:"sparse,omitempty" json:"sparse,omitempty" doc:"Each array is a list of (row, column, value), which stands for a matrix."`
	Axes     []string `yaml:"axes,omitempty" json:"axes,omitempty" doc:"What each axis of the array counts: sample, view, frame or feature. A cell array's axis comes first. Default: [frame, feature]."`
	Holds    string   `yaml:"holds,omitempty" json:"holds,omitempty" enum:"frames,subspace,covariance,moment,vector,graph" doc:"What the files hold for each sample. Default: frames, or vector if axes has no frame."`

	Columns      Values `yaml:"columns,omitempty" json:"columns,omitempty" doc:"The columns to read, in this order: by number from 1, as in 1-3 or 2-, or by header name. Default: all that do not label."`
	RowsPerFrame int    `yaml:"rows_per_frame,omitempty" json:"rows_per_frame,omitempty" min:"1" max:"1000000" doc:"Join that many rows, such as one for each joint, into one frame."`
	FrameNumbers string `yaml:"frame_numbers,omitempty" json:"frame_numbers,omitempty" doc:"The column that numbers the frames. It is no feature, and listed ranges of frames refer to its numbers."`
	Cut          Cut    `yaml:"cut,omitempty" json:"cut,omitzero" doc:"Where one sample ends and the next begins, in a file that holds several in its rows."`

	Views map[string]string `yaml:"views,omitempty" json:"views,omitempty" doc:"Splits the features into named views by columns counted from 1, such as 1-9 or '1-3,7'."`
	Image Image             `yaml:"image,omitempty" json:"image,omitzero" doc:"How pictures and video become grey frames."`
}

// Cut says how the rows of one file divide into samples.
type Cut struct {
	Separator string `yaml:"separator,omitempty" json:"separator,omitempty" doc:"What parts two samples: blank for an empty line, or the number that fills a whole row."`
	Column    string `yaml:"column,omitempty" json:"column,omitempty" doc:"A column, by number or name, whose value changes where a new sample begins. It is no feature."`
}

// Image says how a picture becomes a frame.
type Image struct {
	Size     []int `yaml:"size,omitempty" json:"size,omitempty" min:"1" max:"4096" doc:"Width and height to resize to. Default: as stored."`
	Equalize bool  `yaml:"equalize,omitempty" json:"equalize,omitempty" doc:"Equalise each frame's histogram, after resizing."`
}

// Preparation holds the keys that turn frames into what models see.
type Preparation struct {
	Steps     Steps    `yaml:"steps,omitempty" doc:"What is done to each sample's frames, in order, before pca, clips and subspace."`
	PCA       int      `yaml:"pca,omitempty" min:"0" doc:"Reduce each view to this many principal components, fitted on a split's training frames."`
	EmbedMean bool     `yaml:"embed_mean,omitempty" doc:"Join covariance C and mean m as [[C + mmᵀ, m], [mᵀ, 1]], and take subspaces from that."`
	Subspace  Subspace `yaml:"subspace,omitempty" doc:"How a sample becomes a point on a Grassmannian."`
	Clips     Clips    `yaml:"clips,omitempty" doc:"Cut each training sequence into sub-clips."`
}

// Subspace says which leading singular vectors stand for a sample.
type Subspace struct {
	Order  int            `yaml:"order,omitempty" min:"1" doc:"The dimension of the subspace. Default: 10, or all columns of a stored basis."`
	Orders map[string]int `yaml:"orders,omitempty" min:"1" doc:"Another order for some views, by name."`
	Center bool           `yaml:"center,omitempty" doc:"Subtract the sample's mean frame first."`
}

// Clips replaces each training sequence with evenly spaced windows of it.
type Clips struct {
	Count  int     `yaml:"count,omitempty" min:"0" max:"1000" doc:"Windows for each training sequence. Default: none, so that whole sequences train."`
	Length float64 `yaml:"length,omitempty" above:"0" max:"1" doc:"A window's share of its sequence. Default: 0.5."`
}

// Keep filters samples and views.
type Keep struct {
	MinFrames int               `yaml:"min_frames,omitempty" min:"0" doc:"Drop samples that have fewer frames than this in any view."`
	FullRank  bool              `yaml:"full_rank,omitempty" doc:"Drop samples whose rank is below the subspace order."`
	AllViews  bool              `yaml:"all_views,omitempty" doc:"Drop samples that lack a view."`
	Views     Values            `yaml:"views,omitempty" doc:"The views to read, in this order. Default: all."`
	Where     map[string]Values `yaml:"where,omitempty" doc:"Keep only samples that have one of the listed values in each of these fields."`
	Except    map[string]Values `yaml:"except,omitempty" doc:"Drop samples that have one of the listed values in any of these fields."`
}

// Download is the public address of a dataset's file.
type Download struct {
	URL    string `yaml:"url,omitempty" doc:"An http or https address."`
	SHA256 string `yaml:"sha256,omitempty" doc:"The file's checksum, in hexadecimal. Without one, the checksum is recorded beside the file."`
}

// Generate describes synthetic clips of people who act in front of several cameras.
type Generate struct {
	Seed     uint64  `yaml:"seed,omitempty" doc:"Selects the clips. It is independent of the experiment's seed."`
	Classes  int     `yaml:"classes,omitempty" min:"2" max:"100" doc:"Actions. Default: 8."`
	Subjects int     `yaml:"subjects,omitempty" min:"1" max:"100" doc:"People. Default: 10."`
	Takes    int     `yaml:"takes,omitempty" min:"1" max:"100" doc:"Clips of each action by each person. Default: 3."`
	Views    int     `yaml:"views,omitempty" min:"1" max:"16" doc:"Cameras. Default: 3."`
	Features int     `yaml:"features,omitempty" min:"12" max:"4096" doc:"Features of a frame in each view. Default: 40."`
	Frames   int     `yaml:"frames,omitempty" min:"8" max:"1000" doc:"The mean length of a clip. Default: 40."`
	Noise    float64 `yaml:"noise,omitempty" above:"0" max:"100" doc:"Scales everything that makes clips of one action differ. Default: 1."`
}
