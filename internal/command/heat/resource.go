package heat

import (
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// The types that are evaluated. Of any other, only the cloud knows the outcome.
const (
	kindServer    = "OS::Nova::Server"
	kindGroup     = "OS::Heat::ResourceGroup"
	kindScaling   = "OS::Heat::AutoScalingGroup"
	kindConfig    = "OS::Heat::SoftwareConfig"
	kindCloud     = "OS::Heat::CloudConfig"
	kindMultipart = "OS::Heat::MultipartMime"
	kindValue     = "OS::Heat::Value"
	kindNone      = "OS::Heat::None"
)

// propertiesOf returns the properties of an evaluated type, and those of them that it requires.
func propertiesOf(kind string) (all, required string) {
	switch kind {
	case kindServer:
		return "name image flavor key_name availability_zone networks security_groups metadata tags scheduler_hints personality " +
			"user_data user_data_format user_data_update_policy software_config_transport deployment_swift_data config_drive " +
			"block_device_mapping block_device_mapping_v2 diskConfig flavor_update_policy image_update_policy admin_user admin_pass reservation_id", "flavor"
	case kindGroup:
		return "resource_def count index_var removal_policies removal_policies_mode", "resource_def"
	case kindScaling:
		return "resource min_size max_size desired_capacity cooldown rolling_updates", "resource min_size max_size"
	case kindConfig:
		return "config group inputs outputs options", ""
	case kindCloud:
		return "cloud_config", ""
	case kindMultipart:
		return "parts group", ""
	case kindValue:
		return "value type", "value"
	}
	return "", ""
}

// typesOf lists a namespace that no plug-in adds to.
func typesOf(namespace string) string {
	switch namespace {
	case "OS::Nova::":
		return "Flavor FloatingIP FloatingIPAssociation HostAggregate KeyPair Quota Server ServerGroup"
	case "OS::Heat::":
		return "AccessPolicy AutoScalingGroup CWLiteAlarm CloudConfig Delay DeployedServer HARestarter InstanceGroup MultipartMime None " +
			"RandomString ResourceChain ResourceGroup ScalingPolicy SoftwareComponent SoftwareConfig SoftwareDeployment " +
			"SoftwareDeploymentGroup SoftwareDeployments Stack StructuredConfig StructuredDeployment StructuredDeploymentGroup " +
			"StructuredDeployments SwiftSignal SwiftSignalHandle TestResource UpdateWaitConditionHandle Value WaitCondition WaitConditionHandle"
	}
	return ""
}

// resource is an entry of a template's resources, or a member of a group.
type resource struct {
	reporter
	scope *scope
	// name is its own, and path has those around it too. label is the name that its template knows it by.
	name, path, label string
	// group is the path without the indexes of members.
	group         string
	depth         int
	definition    value.Entry
	overridesHere *value.Dict

	started, done bool
	// off says that its condition is false.
	off bool
	// pos is the line of its type, and mappings are the entries of the registry that led from there to kind.
	pos      diag.Pos
	mappings []value.Entry
	kind     string
	// uncertain says that only the cloud knows which properties it has.
	uncertain  bool
	properties *value.Dict
	// evaluated is the definition with its functions applied, and from is what that was made from.
	evaluated *value.Dict
	from      []*step

	nested  *scope
	members []*resource
	// content is the text of a config, or the value of an OS::Heat::Value.
	content value.Value
	parts   []part
	// servers are those that it is or holds.
	servers []*resource
}

func newResource(s *scope, within *resource, name string, definition value.Entry) *resource {
	r := &resource{reporter: s.reporter, scope: s, name: name, path: name, label: name, group: name, depth: 1, definition: definition, overridesHere: s.overrides}
	if within != nil {
		r.reporter, r.depth, r.overridesHere = within.reporter, within.depth+1, overridesWithin(within.overridesHere, within.name)
		r.path, r.group = within.path+"/"+name, within.group+"/"+name
	}
	r.owner, r.pos = r, definition.Pos
	return r
}

// origin returns what one of its properties was made from.
func (r *resource) origin(property value.Entry) []*step {
	if from, written := r.scope.origins[entryKey{property.Pos, property.Key}]; written {
		return from
	}
	return r.from
}

// create evaluates a resource of a template once, and reports whether that is done. pos refers to it.
func (r *resource) create(pos diag.Pos) bool {
	if r.started && !r.done {
		r.reportf(dependencyCycle, pos, "%s depends on itself, through this line", r.name)
	}
	if !r.started && !r.exhausted {
		r.started = true
		r.follow(r.pos, r.define)
		r.done = true
	}
	return r.done && !r.exhausted
}

func (r *resource) define() {
	fields := r.fields(r.definition, "type properties metadata depends_on update_policy deletion_policy description external_id condition")
	if fields == nil {
		return
	}
	e := &evaluator{reporter: r.reporter, scope: r.scope}
	if condition := field(fields, "condition"); condition.Key != nil {
		r.off = e.condition(condition.Value, condition.Pos) == value.Bool(false)
		r.dormant = r.dormant || r.off
	}
	e = &evaluator{reporter: r.reporter, scope: r.scope}
	dependencies := field(fields, "depends_on")
	if list, ok := dependencies.Value.(*value.List); ok {
		for i, name := range list.Items {
			e.target(name, list.Pos(i))
		}
	} else if !value.IsNone(dependencies.Value) {
		e.target(dependencies.Value, dependencies.Pos)
	}
	rest := fields.Copy()
	rest.Delete(value.Str("condition"))
	definition := e.mappingOf(rest)
	r.from = e.from
	r.build(definition)
}

// build takes an evaluated definition.
func (r *resource) build(definition *value.Dict) {
	kind, properties := field(definition, "type"), field(definition, "properties")
	r.evaluated, r.pos, r.uncertain = definition, kind.Pos.Or(r.pos), isOpaque(properties.Value)
	r.resources++
	if r.resources > maxResources {
		r.exceed(r.pos, "the stack has more than the limit of %d resources", maxResources)
	}
	if !r.uncertain {
		r.properties = r.mapping(properties)
	}
	switch {
	case r.exhausted:
	case isOpaque(kind.Value):
		r.reportf(notEvaluated, r.pos, "the type of %s is not known offline", r.label)
	case !isText(kind.Value):
		r.reportf(invalidTemplate, r.pos, "%s needs a type", r.label)
	default:
		var named diag.Pos
		r.kind, named = r.resolveType(value.Text(kind.Value), r.pos)
		if isTemplateName(r.kind) {
			r.nest(named)
		} else {
			r.checkType(named)
			r.buildKnownType()
		}
	}
}

func (r *resource) checkType(pos diag.Pos) {
	cut := strings.LastIndex(r.kind, ":") + 1
	namespace, name := r.kind[:cut], r.kind[cut:]
	known := strings.Fields(typesOf(namespace))
	isCloud := strings.HasPrefix(namespace, "OS::") || strings.HasPrefix(namespace, "AWS::")
	if !isCloud || len(known) > 0 && !slices.Contains(known, name) {
		r.report(unknownType, diag.Errorf(pos, "unknown resource type %s", r.kind).Suggest(name, slices.Values(known)).
			Note("a template's name ends in .yaml or .template; another type needs an entry in resource_registry"))
	}
	all, required := propertiesOf(r.kind)
	if all == "" || r.uncertain {
		return
	}
	r.checkKeys(unknownProperty, r.properties, r.kind+" has no property", all)
	for name := range strings.FieldsSeq(required) {
		if r.properties.Field(name) == nil && r.evaluated.Field("external_id") == nil {
			r.reportf(missingProperty, r.pos, "%s lacks the property %s", r.label, name)
		}
	}
}

func (r *resource) buildKnownType() {
	if all, _ := propertiesOf(r.kind); r.uncertain && all != "" {
		r.reportf(notEvaluated, r.pos, "the properties of %s are not known offline", r.label)
		if r.kind != kindServer {
			return
		}
	}
	switch r.kind {
	case kindServer:
		r.buildServer()
	case kindGroup:
		r.expand(field(r.properties, "resource_def"), field(r.properties, "count"))
	case kindScaling:
		size := field(r.properties, "desired_capacity")
		if value.IsNone(size.Value) {
			size = field(r.properties, "min_size")
		}
		r.expand(field(r.properties, "resource"), size)
	case kindConfig:
		r.content = r.property("config", typeString)
	case kindCloud:
		r.buildCloudConfig()
	case kindMultipart:
		r.buildMultipart()
	case kindValue:
		r.content = value.OrNone(r.properties.Field("value"))
		if r.properties.Field("type") != nil {
			r.content = r.property("value", value.Text(r.properties.Field("type")))
		}
	case "OS::Heat::ResourceChain", "OS::Heat::Stack", "OS::Heat::InstanceGroup", "AWS::CloudFormation::Stack", "AWS::AutoScaling::AutoScalingGroup", "AWS::EC2::Instance":
		r.reportf(notEvaluated, r.pos, "what an %s creates is not evaluated", r.kind)
	}
}

// property returns one with the given type of parameter.
func (r *resource) property(name, kind string) value.Value {
	return r.accept(&parameter{name: name, kind: kind, pos: r.pos}, field(r.properties, name), convertProperty, false)
}

// descends reports whether what r holds is to be evaluated. What is not created is checked only once.
func (r *resource) descends() bool {
	if r.dormant {
		return r.depth <= maxNesting
	}
	if r.depth > maxNesting {
		r.exceed(r.pos, "templates and groups are nested deeper than the limit of %d levels", maxNesting)
	}
	return !r.exhausted
}

func (r *resource) nest(named diag.Pos) {
	t := r.template(r.kind, named)
	if t == nil || !r.descends() {
		return
	}
	nested := newScope(r.Stack, t, r)
	nested.bindProperties(r)
	if r.dormant && r.probed[r.pos] {
		return
	}
	r.probed[r.pos] = r.probed[r.pos] || r.dormant
	nested.evaluate()
	r.nested, r.servers = nested, nested.servers()
}

// expand creates a group's members. An empty group is checked through one that does not count.
func (r *resource) expand(member, count value.Entry) {
	if isOpaque(member.Value) {
		r.reportf(notEvaluated, r.pos, "the members of %s are not known offline", r.label)
		return
	}
	definition := r.fields(member, "type properties metadata")
	if member.Key == nil || definition == nil || !r.descends() {
		return
	}
	size, removed := r.size(count), r.removedMembers()
	if size == 0 || r.dormant {
		r.member("0", definition, true)
		return
	}
	for index := 0; len(r.members) < size && !r.exhausted; index++ {
		if name := strconv.Itoa(index); !removed[name] {
			created := r.member(name, definition, false)
			r.members, r.servers = append(r.members, created), append(r.servers, created.servers...)
		}
	}
}

func (r *resource) size(count value.Entry) int {
	if count.Key == nil {
		return 1
	}
	given := reveal(r.property(value.Text(count.Key), typeNumber))
	size, isKnown := value.AsFloat(given)
	switch {
	case !isKnown:
		if !value.Equal(given, failed()) {
			r.reportf(notEvaluated, count.Pos, "the size of %s is not known offline, so one member stands for all", r.label)
		}
		return 1
	case size > maxMembers && !r.dormant:
		r.exceed(count.Pos.Or(r.pos), "%s has more than the limit of %d members", r.label, maxMembers)
	case size >= 0:
		return int(size)
	default:
		r.reportf(unmetConstraint, count.Pos, "the size of %s must be at least 0", r.label)
	}
	return 0
}

func (r *resource) removedMembers() map[string]bool {
	removed := map[string]bool{}
	policies, _ := items(r.properties.Field("removal_policies"))
	for _, policy := range policies {
		fields, _ := policy.(*value.Dict)
		names, _ := items(fields.Field("resource_list"))
		for _, name := range names {
			removed[value.Text(name)] = true
		}
	}
	return removed
}

func (r *resource) member(name string, definition *value.Dict, dormant bool) *resource {
	m := newResource(r.scope, r, name, r.definition)
	m.label, m.group, m.from, m.done, m.dormant = r.label, r.group, r.from, true, dormant
	if properties, ok := definition.Field("properties").(*value.Dict); ok && r.kind == kindGroup {
		index := "%index%"
		if own := r.properties.Field("index_var"); value.Truth(own) {
			index = value.Text(own)
		}
		// Heat leaves out a member's null properties, so those fall back on their defaults.
		passed := slices.DeleteFunc(slices.Clone(properties.Entries()), func(entry value.Entry) bool { return value.IsNone(entry.Value) })
		indexed := mapLeaves(value.DictOf(passed), func(leaf value.Value) value.Value {
			if !r.search(r.pos, leaf, 1) {
				return leaf
			}
			changed, err := substitute(leaf, index, value.Str(name))
			if err != nil {
				r.exceed(r.pos, "%w", err)
				return leaf
			}
			if changed != leaf {
				r.charge(r.pos, changed)
			}
			return changed
		})
		definition = definition.Copy().With("properties", indexed)
	}
	m.build(definition)
	return m
}

// id is what get_resource gives.
func (r *resource) id() result {
	if r.nested != nil {
		if own, ok := r.nested.outputs["OS::stack_id"]; ok {
			return own
		}
	}
	id := inCloud(r.path)
	if r.content == nil || r.kind == kindValue {
		return result{value: id}
	}
	id.config = r
	return result{id, r.contentStep()}
}

func (r *resource) contentStep() []*step {
	return []*step{{pos: r.pos, what: "is part of", name: r.label, from: r.from}}
}
