// Howdah is Hadoop in one binary: HDFS, MapReduce and YARN, on real hosts or in a deterministic simulator.
package main

import "github.com/howdah/howdah/cmd"

func main() { cmd.Main(cmd.Options{}) }
