package io.tenon.connect.benchmarks.micro;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.benchmarks.harness.BenchmarkResult;
import io.tenon.connect.benchmarks.harness.CommandLine;
import io.tenon.connect.benchmarks.harness.InterleavedRuns;
import io.tenon.connect.benchmarks.harness.JmhRunner;
import io.tenon.connect.benchmarks.workload.ConverterCandidate;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.process.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Compares the cost of a transform with the cost of reading the same order with JsonConverter. */
public final class TransformComparison {
  private static final String READ = "JSON read";

  private final CommandLine arguments;
  private final Path reports;
  private final List<Path> jars;

  public TransformComparison(CommandLine arguments, LocalStack stack) {
    this.arguments = arguments;
    reports = stack.scratch();
    jars = JmhRunner.jarsIn(stack.unpack(PluginArchive.suite()));
  }

  public List<BenchmarkResult> lookupResults(Database database) {
    return results(
        "cached",
        List.of("PARTIAL", "FULL"),
        cache ->
            JmhRunner.score(
                LookupBenchmark.class,
                "join",
                Map.of(
                    "cache",
                    cache,
                    "database",
                    database.url(),
                    "report",
                    reports.resolve(cache).toString()),
                jars,
                arguments.recording("lookup-" + cache)),
        cache ->
            ", " + Unchecked.call(() -> Files.readString(reports.resolve(cache))) + " bytes a row");
  }

  public List<BenchmarkResult> selectResults() {
    return results(
        "select",
        List.of("Struct", "map"),
        form ->
            JmhRunner.score(
                SelectBenchmark.class,
                "select",
                Map.of("form", form),
                jars,
                arguments.recording("select-" + form)),
        form -> "");
  }

  private List<BenchmarkResult> results(
      String work,
      List<String> candidates,
      ToDoubleFunction<String> measure,
      UnaryOperator<String> remark) {
    Map<String, Double> speeds =
        InterleavedRuns.medians(
            work,
            Stream.concat(candidates.stream(), Stream.of(READ)).toList(),
            arguments.runs(),
            candidate -> candidate.equals(READ) ? read() : measure.applyAsDouble(candidate));
    double read = requireNonNull(speeds.get(READ));
    List<BenchmarkResult> results = new ArrayList<>(List.of(BenchmarkResult.of(work, READ, read)));
    for (String candidate : candidates) {
      double speed = requireNonNull(speeds.get(candidate));
      results.add(
          BenchmarkResult.of(work, candidate, speed)
              .withRemark(
                  BenchmarkResult.format("%.0f%% of the read's cost", 100 * read / speed)
                      + remark.apply(candidate)));
    }
    return results;
  }

  private static double read() {
    return JmhRunner.score(
        ConverterBenchmark.class,
        "read",
        Map.of("candidate", ConverterCandidate.KAFKA_JSON.name()),
        List.of(),
        null);
  }
}
