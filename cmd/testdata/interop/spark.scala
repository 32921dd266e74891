// Uses Hadoop's Java client and Spark's libraries under each of the URLs in spark.roots.
import org.apache.hadoop.fs.{FileAlreadyExistsException, FileContext, FileSystem, Options, Path}
import org.apache.hadoop.hdfs.DistributedFileSystem
import org.apache.spark.graphx.GraphLoader
import org.apache.spark.ml.classification.{LogisticRegression, LogisticRegressionModel}
import org.apache.spark.ml.linalg.Vectors
import org.apache.spark.sql.streaming.Trigger

def same[T](got: T, want: T): Unit = assert(got == want, s"$got is not $want")

def streams(root: String): Unit = {
  val conf = new org.apache.hadoop.conf.Configuration()
  val (log, other) = (new Path(s"$root/log"), new Path(s"$root/other"))
  val fs = FileSystem.newInstance(log.toUri, conf)
  val data = Array.tabulate[Byte](3000000)(i => (i * 31 >> 3).toByte)
  def holds(path: Path, size: Int): Unit = assert(fs.open(path).readAllBytes().sameElements(data.take(size)), s"$path differs at size $size")
  var out = fs.create(log, true, 4096, 3.toShort, 1L << 20)
  for (Seq(from, to) <- Seq(0, 1, 700, 64512 + 512, 1 << 20, 1500000).sliding(2)) {
    out.write(data, from, to - from)
    if (to % 2 == 0) out.hflush() else out.hsync()
    if (root.startsWith("hdfs")) holds(log, to)
  }
  out.close()
  out = fs.append(log)
  out.write(data, 1500000, 1500000)
  out.close()
  holds(log, data.length)
  val (in, piece) = (fs.open(log), new Array[Byte](3000))
  for (at <- Seq(2000001, 5, (1 << 20) - 100)) {
    in.readFully(at, piece)
    assert(piece.sameElements(data.slice(at, at + 3000)))
  }
  out = fs.create(other)
  out.write(data)
  out.close()
  assert(scala.util.Try(fs.create(other, false).close()).failed.get.isInstanceOf[FileAlreadyExistsException])
  fs match {
    case dfs: DistributedFileSystem =>
      conf.set("dfs.checksum.combine.mode", "COMPOSITE_CRC")
      val composite = FileSystem.newInstance(log.toUri, conf)
      same(composite.getFileChecksum(log), composite.getFileChecksum(other))
      dfs.allowSnapshot(new Path(root))
      dfs.createSnapshot(new Path(root), "s")
      out = dfs.create(new Path(s"$root/taken"))
      out.write(data, 0, 10)
      out.hflush()
      while (!composite.asInstanceOf[DistributedFileSystem].recoverLease(new Path(s"$root/taken"))) Thread.sleep(50)
      holds(new Path(s"$root/taken"), 10)
      assert(scala.util.Try { out.write(1); out.close() }.isFailure)
      same(dfs.getSnapshotDiffReport(new Path(root), "s", "").getDiffList.toString, "[M\t., +\t./taken]")
      same(dfs.getSnapshottableDirListing.map(_.getFullPath.toString).toSeq, Seq("/rpc"))
      same(dfs.getDataNodeStats.length, 3)
    case _ =>
  }
  FileContext.getFileContext(log.toUri).rename(other, log, Options.Rename.OVERWRITE)
  same(fs.exists(other), false)
}

def tables(root: String): Unit = {
  val slow = udf((id: Long) => {
    if (id == 200000) println("busy")
    if (id >= 200000 && id < 200010) Thread.sleep(20)
    id % 7
  })
  spark.range(0, 1000000, 1, 8).withColumn("kind", slow(col("id"))).write.parquet(s"$root/table")
  same(spark.sql(s"select count(*), sum(id), count(distinct kind) from parquet.`$root/table`").head().toSeq, Seq(1000000L, 499999500000L, 7L))
  spark.read.parquet(s"$root/table").write.partitionBy("kind").parquet(s"$root/parts")
  same(spark.read.parquet(s"$root/parts").where("kind = 3").count(), 142857L)
}

def stream(root: String): Unit = for (round <- 1 to 2) {
  spark.range(10).selectExpr("cast(id % 5 as string)").coalesce(1).write.mode("append").text(s"$root/arrivals")
  Seq(s"only in $round").toDF().write.mode("append").text(s"$root/arrivals")
  spark.readStream.text(s"$root/arrivals").dropDuplicates("value").writeStream.format("parquet").trigger(Trigger.AvailableNow())
    .option("checkpointLocation", s"$root/checkpoint").start(s"$root/distinct").awaitTermination()
  same(spark.read.parquet(s"$root/distinct").count(), 5L + round)
}

def learn(root: String): Unit = {
  val points = (-10 to 10).map(x => (if (x > 2) 1.0 else 0.0, Vectors.dense(x))).toDF("label", "features")
  val model = new LogisticRegression().setMaxIter(3).fit(points)
  model.write.overwrite().save(s"$root/model")
  same(LogisticRegressionModel.load(s"$root/model").coefficients, model.coefficients)
}

def graph(root: String): Unit = {
  sc.parallelize(Seq("1 2", "2 3", "7 8"), 2).saveAsTextFile(s"$root/edges")
  GraphLoader.edgeListFile(sc, s"$root/edges").connectedComponents().vertices.saveAsObjectFile(s"$root/components")
  same(sc.objectFile[(Long, Long)](s"$root/components").collect().toMap, Map(1L -> 1L, 2L -> 1L, 3L -> 1L, 7L -> 7L, 8L -> 7L))
}

try {
  for (root <- sc.getConf.get("spark.roots").split(","); part <- Seq(streams _, tables _, stream _, learn _, graph _)) part(root)
  println("\nall passed")
} catch {
  case failure: Throwable => failure.printStackTrace()
} finally System.exit(0)
