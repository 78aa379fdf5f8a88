package experiments

import (
	"maps"

	"repro/datasets"
	"repro/internal/metrics"
	"repro/internal/strictyaml"
	"repro/models"
)

type object = map[string]any

// Schema returns a JSON Schema (draft 7) for experiment files, from the structs that
// the parser decodes into and the model types that are registered now.
func Schema() map[string]any {
	unions := strictyaml.Definitions{}
	schema := unions.Schema(document{})
	schema["definitions"] = unions
	schema["$schema"], schema["title"] = "http://json-schema.org/draft-07/schema#", "repro experiment"
	schema["required"] = []string{"datasets", "models"}
	describe := func(key string, more object) { maps.Copy(properties(schema)[key].(object), more) }
	metric := object{"enum": metrics.Names()}
	describe("metrics", object{"anyOf": []any{object{"type": "array", "items": metric}, metric}})
	describe("datasets", object{"type": "object", "additionalProperties": joinSchemas(unions, datasets.Spec{}, datasetKeys{})})
	describe("models", object{"type": "object", "additionalProperties": modelSchema(unions)})
	return schema
}

func modelSchema(unions strictyaml.Definitions) object {
	var names []string
	var cases []any
	for _, kind := range models.Types() {
		names = append(names, kind.Name)
		entry := joinSchemas(unions, kind.New(), defaultTrialKeys(), perDatasetKey{}, rowKeys{})
		entry["description"] = kind.Summary
		cases = append(cases, object{"if": object{"properties": object{"type": object{"const": kind.Name}}}, "then": entry})
	}
	return object{"type": "object", "required": []string{"type"}, "properties": object{"type": object{"enum": names}}, "allOf": cases}
}

// joinSchemas describes a mapping that has the keys of several structs.
func joinSchemas(unions strictyaml.Definitions, first any, others ...any) object {
	schema := unions.Schema(first)
	for _, other := range others {
		maps.Copy(properties(schema), properties(unions.Schema(other)))
	}
	return schema
}

func properties(schema object) object {
	return schema["properties"].(object)
}
