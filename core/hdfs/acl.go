package hdfs

import (
	"regexp"
	"strings"

	"github.com/howdah/howdah/core/status"
)

// AccessText prints permission bits as in r-x.
func AccessText(bits uint32) string {
	return [...]string{"---", "--x", "-w-", "-wx", "r--", "r-x", "rw-", "rwx"}[bits&7]
}

// ParseAccess undoes AccessText.
func ParseAccess(text string) (uint32, bool) {
	for bits := range uint32(8) {
		if strings.EqualFold(text, AccessText(bits)) {
			return bits, true
		}
	}
	return 0, false
}

// Text prints an entry as in default:user:ann:r-x.
func (e *AclEntry) Text() string {
	text := strings.ToLower(e.Kind.String()) + ":" + e.Name + ":" + AccessText(e.Access)
	if e.Default {
		return "default:" + text
	}
	return text
}

// ParseACL reads entries that are separated by commas. Those that are to be removed have no permissions.
func ParseACL(spec string, change AclRequest_Change) (entries []*AclEntry, err error) {
	form := regexp.MustCompile(`(?i)^(default:)?(user|group|mask|other)(?::([^:]*)(?::([^:]*))?)?$`)
	for text := range strings.SplitSeq(spec, ",") {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		parts := form.FindStringSubmatch(text)
		if parts == nil {
			return nil, status.Invalid.Errorf("Invalid <aclSpec> : %.100s", text)
		}
		bits, known := ParseAccess(parts[4])
		if removes := change == AclRequest_REMOVE; removes && parts[4] != "" || !removes && !known {
			return nil, status.Invalid.Errorf("Invalid permission in <aclSpec> : %.100s", text)
		}
		entries = append(entries, &AclEntry{Default: parts[1] != "", Kind: AclEntry_Kind(AclEntry_Kind_value[strings.ToUpper(parts[2])]), Name: parts[3], Access: bits})
	}
	return entries, nil
}

// Extended returns the entries that the mode does not stand for, which are those that Hadoop's protocols carry.
func (a *Acl) Extended() (entries []*AclEntry) {
	masked := false
	for _, e := range a.Entries {
		masked = masked || !e.Default && e.Kind == AclEntry_MASK
	}
	for _, e := range a.Entries {
		if e.Default || e.Name != "" || masked && e.Kind == AclEntry_GROUP {
			entries = append(entries, e)
		}
	}
	return entries
}
