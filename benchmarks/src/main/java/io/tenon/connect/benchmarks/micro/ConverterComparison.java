package io.tenon.connect.benchmarks.micro;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.benchmarks.harness.AlternatingRuns;
import io.tenon.connect.benchmarks.harness.CommandLine;
import io.tenon.connect.benchmarks.harness.Jmh;
import io.tenon.connect.benchmarks.harness.Measurement;
import io.tenon.connect.benchmarks.workload.ConverterSide;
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
 * Runs {@link ConverterBenchmark} for each converter at hand, in a JVM with that one's own jars.
 */
public final class ConverterComparison {

  private static final List<String> DIRECTIONS = List.of("read", "write");

  private final CommandLine arguments;
  private final String registry;
  private final Map<ConverterSide, List<Path>> jars = new EnumMap<>(ConverterSide.class);

  public ConverterComparison(CommandLine arguments, LocalStack stack) {
    this.arguments = arguments;
    registry = stack.registry().url();
    List<Path> plugins = new ArrayList<>(List.of(stack.unpack(PluginArchive.converters())));
    if (!arguments.alone()) {
      plugins.addAll(
          List.of(Downloads.worker(Downloads.KAFKA_VERSION), Downloads.apicurioConverter()));
    }
    plugins.addAll(arguments.peerFolders());
    for (ConverterSide codec : ConverterSide.values()) {
      plugins.stream()
          .map(Jmh::jarsIn)
          .filter(found -> has(found, codec))
          .findFirst()
          .ifPresent(found -> jars.put(codec, found));
    }
  }

  public List<Measurement> figures() {
    List<Measurement> figures = new ArrayList<>();
    for (String direction : DIRECTIONS) {
      Map<ConverterSide, Double> speeds =
          AlternatingRuns.medians(
              direction,
              List.copyOf(jars.keySet()),
              arguments.runs(),
              codec -> measure(codec, direction));
      speeds.forEach(
          (codec, speed) ->
              figures.add(
                  Measurement.of(codec.format + " " + direction, codec.label, speed)
                      .beside(codec == codec.own() ? null : speeds.get(codec.own()))));
    }
    return figures;
  }

  private double measure(ConverterSide codec, String direction) {
    return Jmh.score(
        ConverterBenchmark.class,
        direction,
        Map.of("codec", codec.name(), "registry", registry),
        requireNonNull(jars.get(codec)),
        codec == codec.own() ? arguments.recording(codec.format + "-" + direction) : null);
  }

  private static boolean has(List<Path> found, ConverterSide codec) {
    return found.stream()
        .anyMatch(
            jar ->
                Unchecked.call(
                    () -> {
                      try (ZipFile zip = new ZipFile(jar.toFile())) {
                        return zip.getEntry(codec.className.replace('.', '/') + ".class") != null;
                      }
                    }));
  }
}
