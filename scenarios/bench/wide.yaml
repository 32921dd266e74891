# The rows of the part "wide". Each shape runs on a fresh cluster at a tenth of its size and at its size, which scripts have as $N.
# They run in a folder of their own, where "make" has left the input. A peer's script must print the same as Howdah's.
# $FS is the shell, $WEB WebHDFS, $PAGES the pages, $MOUNT the mount, $JAVA Hadoop's shell through a gateway, and $PEER the peers.

- shape: entries in one directory
  size: 1000000
  peer-only-small: true
  rows:
    - {via: Go, work: mkdir, run: $FILL /wide $N, peer: same}
    - {via: shell, work: -ls, run: $FS -ls /wide | wc -l, peer: same}
    - {via: shell, work: -ls -R, run: $FS -ls -R /wide | wc -l, peer: same}
    - {via: shell, work: -du, run: $FS -du /wide | wc -l, peer: same}
    - {via: shell, work: -count, run: "$FS -count /wide | awk '{print $1}'", peer: same}
    - {via: shell, work: a pattern, run: "$FS -ls -d '/wide/*999' | wc -l", peer: same}
    - {via: shell, work: -find, run: "$FS -find /wide -name '*999' | wc -l", peer: same}
    - {via: shell, work: fsck, run: howdah fsck /wide | grep HEALTHY}
    - {via: gateway, work: -ls, run: $JAVA -ls /wide | wc -l, peer: $FS -ls /wide | wc -l}
    - {via: WebHDFS, work: LISTSTATUS, run: "curl -sSf $WEB/wide?op=LISTSTATUS | tr , '\\n' | grep -c pathSuffix", peer: same}
    - {via: mount, work: ls -l, run: ls -l $MOUNT/wide | wc -l}
    - {via: pages, work: the directory, run: "curl -sSf ${PAGES}files?path=/wide | grep -c href"}
    - {via: shell, work: -rm -r, run: $FS -rm -r -skipTrash /wide, peer: same}

- shape: levels of a tree
  size: 900
  make: mkdir -p deep$(printf '/d%.0s' $(seq $N)) && find deep -type d -printf '%p/f\n' | xargs touch
  rows:
    - {via: shell, work: -put, run: $FS -put deep /deep, peer: same}
    - {via: shell, work: -ls -R, run: $FS -ls -R /deep | wc -l, peer: same}
    - {via: shell, work: -du -s, run: $FS -du -s /deep | cut -c1, peer: same}
    - {via: shell, work: -chmod -R, run: $FS -chmod -R g+w /deep, peer: same}
    - {via: shell, work: -get, run: $FS -get /deep $OUT && find $OUT -name f | wc -l, peer: same}
    - {via: mount, work: find, run: find $MOUNT/deep -name f | wc -l}
    - {via: shell, work: -rm -r, run: $FS -rm -r -skipTrash /deep, peer: same}

- shape: small files, 100 to a directory
  size: 100000
  peer-only-small: true
  make: |
    for d in $(seq $((N / 100))); do
      mkdir -p small/$d && seq $((d * 10000)) $((d * 10000 + 9999)) | split -l 100 - small/$d/
    done
  rows:
    - {via: shell, work: -put, run: $FS -put -t 32 small /small, peer: same}
    - {via: shell, work: -ls -R, run: $FS -ls -R /small | wc -l, peer: same}
    - {via: shell, work: -cat, run: "$FS -cat '/small/*/*' | cksum", peer: same}
    - {via: shell, work: -getmerge, run: "$FS -getmerge '/small/*' $OUT && cksum < $OUT", peer: same}
    - {via: shell, work: -get, run: $FS -get -t 32 /small $OUT && ls $OUT | wc -l, peer: same}
    - {via: shell, work: -checksum, run: "$FS -checksum '/small/*/*' | wc -l", peer: same}
    - {via: shell, work: -chmod -R, run: $FS -chmod -R g+w /small, peer: same}
    - {via: shell, work: -setfacl -R, run: "$FS -setfacl -R -m user:ann:r-x /small"}
    - {via: shell, work: fsck, run: howdah fsck /small | grep HEALTHY}
    - {via: job, work: word count, run: "howdah example wordcount '/small/*' /counts && $FS -cat '/counts/part*' | wc -l", peer: "$PEER spark wordcount \"$HDFS/small/*\" $HDFS/counts >&2 && $FS -cat '/counts/part*' | wc -l"}
    - {via: job, work: archive, run: howdah archive -archiveName small.har -p /small /}
    - {via: shell, work: "-cat of har://", run: "$FS -cat 'har:///small.har/*/*' | cksum"}
    - {via: job, work: distcp, run: howdah distcp /small /copied}
    - {via: job, work: distcp -update, run: howdah distcp -update /small /copied}
    - {via: shell, work: ec -convert, run: howdah ec -setPolicy -path /copied -policy XOR-2-1 && howdah ec -convert -path /copied | wc -l}
    - {via: shell, work: snapshotDiff, run: howdah dfsadmin -allowSnapshot /copied && $FS -createSnapshot /copied s && $FS -rm -r /copied/1 && howdah snapshotDiff /copied s . | wc -l}
    - {via: mount, work: tar, run: tar c -C $MOUNT small | wc -c}
    - {via: shell, work: -setrep, run: $FS -setrep 2 /small | wc -l, peer: same}
    - {via: shell, work: -rm -r, run: $FS -rm -r -skipTrash /small, peer: same}

- shape: MiB in one file
  size: 1000
  make: head -c ${N}M /dev/urandom > big
  rows:
    - {via: shell, work: -put, run: $FS -put big /big, peer: same}
    - {via: shell, work: -cat, run: $FS -cat /big | wc -c, peer: same}
    - {via: shell, work: -get, run: $FS -get /big $OUT, peer: same}
    - {via: shell, work: -cp, run: $FS -cp /big /copy, peer: same}
    - {via: shell, work: -checksum, run: $FS -checksum /big | cut -f3, peer: same}
    - {via: shell, work: -appendToFile, run: $FS -appendToFile big /copy, peer: same}
    - {via: WebHDFS, work: OPEN, run: curl -sSfL $WEB/big?op=OPEN | wc -c, peer: same}
    - {via: WebHDFS, work: CREATE, run: "curl -sSfL -T big \"$WEB/web?op=CREATE&user.name=$(id -un)\"", peer: same}
    - {via: mount, work: cat, run: cat $MOUNT/big | wc -c}
    - {via: mount, work: cp, run: cp big $MOUNT/mounted}

- shape: MiB of text
  size: 200
  make: $TEXT $N > text && gzip -1 < text > text.gz && head -c $((N / 10))M text | bzip2 > tenth.bz2 && sed '0~10!s/.*/the the the the the the the the/' text > skewed
  rows:
    - {via: local, work: "word count, 5 reducers a MiB", run: "howdah example wordcount text $OUT --reducers $((5 * N)) && cat $OUT/part* | wc -c", peer: "$PEER mapreduce wordcount text $OUT $((5 * N)) >&2 && cat $OUT/part* | wc -c"}
    - {via: local, work: "word count, gzip", run: "howdah example wordcount text.gz $OUT && cat $OUT/part* | wc -c", peer: "$PEER mapreduce wordcount text.gz $OUT 2 >&2 && cat $OUT/part* | wc -c"}
    - {via: local, work: "word count, a tenth in bzip2", run: "howdah example wordcount tenth.bz2 $OUT && cat $OUT/part* | wc -c", peer: "$PEER mapreduce wordcount tenth.bz2 $OUT 2 >&2 && cat $OUT/part* | wc -c"}
    - {via: local, work: "word count, one key has 90%", run: "howdah example wordcount skewed $OUT && cat $OUT/part* | wc -c", peer: "$PEER mapreduce wordcount skewed $OUT 2 >&2 && cat $OUT/part* | wc -c"}
    - {via: shell, work: -put, run: $FS -put text text.gz skewed /, peer: same}
    - {via: shell, work: -text of gzip, run: $FS -text /text.gz | wc -c, peer: same}
    - {via: job, work: "word count, 5 reducers a MiB", run: "howdah example wordcount /text /many --reducers $((5 * N))", peer: "$PEER mapreduce wordcount $HDFS/text $HDFS/many $((5 * N)) >&2"}
    - {via: job, work: "sort, one key has 90%", run: howdah example sort /skewed /sorted --reducers 4}
    - {via: streaming, work: "tr and uniq -c, gzip", run: "howdah streaming -input /text.gz -output /streamed -mapper \"tr -s ' ' '\\n'\" -reducer 'uniq -c'"}
    - {via: pages, work: the jobs, run: "curl -sSf ${PAGES}jobs | grep -c href"}

- shape: runs
  size: 200
  rows:
    - {via: sim, work: search, run: howdah sim search chaos --strategy swarm --seeds 1..$N --out $OUT | head -1}
    - {via: sim, work: "one run, 5 workers a unit", run: howdah sim run partition --set cluster.workers-per-rack=$((5 * N / 3)) --report $OUT | tail -2}
    - {via: experiment, work: coding, run: howdah experiment coding --seeds $((N / 20)) --set workload.preload=12 --out $OUT | wc -l}
    - {via: yarn, work: containers, run: howdah yarn run --containers $N -- true}
