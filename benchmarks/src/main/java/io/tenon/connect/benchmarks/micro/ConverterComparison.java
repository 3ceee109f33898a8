package io.tenon.connect.benchmarks.micro;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.benchmarks.harness.BenchmarkResult;
import io.tenon.connect.benchmarks.harness.CommandLine;
import io.tenon.connect.benchmarks.harness.InterleavedRuns;
import io.tenon.connect.benchmarks.harness.JmhRunner;
import io.tenon.connect.benchmarks.workload.ConverterCandidate;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.process.Downloads;
import io.tenon.connect.localstack.process.Unchecked;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipFile;

/**
 * Runs {@link ConverterBenchmark} for each available converter, in a JVM that has that converter's
 * jars.
 */
public final class ConverterComparison {

  private static final List<String> DIRECTIONS = List.of("read", "write");

  private final CommandLine arguments;
  private final String registry;
  private final Map<ConverterCandidate, List<Path>> jars = new EnumMap<>(ConverterCandidate.class);

  public ConverterComparison(CommandLine arguments, LocalStack stack) {
    this.arguments = arguments;
    registry = stack.registry().url();
    List<Path> plugins = new ArrayList<>(List.of(stack.unpack(PluginArchive.converters())));
    if (!arguments.alone()) {
      plugins.addAll(
          List.of(Downloads.worker(Downloads.KAFKA_VERSION), Downloads.apicurioConverter()));
    }
    plugins.addAll(arguments.peerFolders());
    for (ConverterCandidate candidate : ConverterCandidate.values()) {
      plugins.stream()
          .map(JmhRunner::jarsIn)
          .filter(found -> has(found, candidate))
          .findFirst()
          .ifPresent(found -> jars.put(candidate, found));
    }
  }

  public List<BenchmarkResult> results() {
    List<BenchmarkResult> results = new ArrayList<>();
    for (String direction : DIRECTIONS) {
      Map<ConverterCandidate, Double> speeds =
          InterleavedRuns.medians(
              direction,
              List.copyOf(jars.keySet()),
              arguments.runs(),
              candidate -> measure(candidate, direction));
      speeds.forEach(
          (candidate, speed) ->
              results.add(
                  BenchmarkResult.of(candidate.format + " " + direction, candidate.label, speed)
                      .withSpeedup(
                          candidate == candidate.tenonCounterpart()
                              ? null
                              : speeds.get(candidate.tenonCounterpart()))));
    }
    return results;
  }

  private double measure(ConverterCandidate candidate, String direction) {
    return JmhRunner.score(
        ConverterBenchmark.class,
        direction,
        Map.of("candidate", candidate.name(), "registry", registry),
        requireNonNull(jars.get(candidate)),
        candidate == candidate.tenonCounterpart()
            ? arguments.recording(candidate.format + "-" + direction)
            : null);
  }

  private static boolean has(List<Path> found, ConverterCandidate candidate) {
    return found.stream()
        .anyMatch(
            jar ->
                Unchecked.call(
                    () -> {
                      try (ZipFile zip = new ZipFile(jar.toFile())) {
                        return zip.getEntry(candidate.className.replace('.', '/') + ".class")
                            != null;
                      }
                    }));
  }
}
