package workload

import (
	"errors"
	"io"
	"path"

	"github.com/howdah/howdah/checker"
	"github.com/howdah/howdah/core/hdfs"
	"github.com/howdah/howdah/core/status"
	"github.com/howdah/howdah/scenarios/param"
)

// ParamCoding names the erasure-coding policy of a workload's directory.
const ParamCoding = "coding"

func codingParam() param.Param {
	return param.Param{Name: ParamCoding, Check: param.Checks(hdfs.ParseCoding), Help: "the erasure-coding policy of its directory, such as RS-3-2-1k"}
}

// coded makes a setup begin by giving the workload's directory its policy.
func coded(params param.Values, setup func(*Client) error) func(*Client) error {
	if params[ParamCoding] == "" {
		return setup
	}
	policy, _ := hdfs.ParseCoding(params[ParamCoding]) // it was checked
	return func(c *Client) error {
		if err := c.Cluster.HDFS.SetCoding(c.Dir, policy); err != nil {
			return err
		}
		return setup(c)
	}
}

// convert changes nothing that a reader can see. It may be refused: a truncated block can be replaced at any time, and nodes can leave.
func (t *tracked) convert(c *Client, policy hdfs.Coding) error {
	_, err := c.Cluster.HDFS.Convert(t.name, policy&^hdfs.Replicated)
	_, settled := t.Known()
	if errors.Is(err, status.Busy) || errors.Is(err, status.Unsupported) || errors.Is(err, io.ErrUnexpectedEOF) && !settled {
		return nil
	}
	return t.refusal(err)
}

// codedApart reports whether two files have different policies, so that they cannot be joined. Blocks.
func (t *tracked) codedApart(c *Client, other *tracked) (bool, error) {
	own, err := c.Cluster.HDFS.Coding(t.name)
	others, failure := c.Cluster.HDFS.Coding(other.name)
	return own != others, errors.Join(err, failure)
}

// cross checks that a file in a mounted namespace cannot be moved out of it.
func (t *tracked) cross(c *Client) error {
	switch err := c.Cluster.HDFS.Rename(t.name, "/"+path.Base(t.name)); {
	case errors.Is(err, status.Elsewhere):
		return nil
	case err == nil || !uncertain(err):
		return checker.Violated(CheckUnexpectedError, "a rename of %s into another namespace was not refused as one: %v", t.name, err)
	default:
		return err
	}
}
