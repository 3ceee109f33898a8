package io.tenon.connect.benchmarks;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.tenon.connect.localstack.Downloads;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.PluginArchive;
import io.tenon.connect.localstack.Unchecked;
import java.io.File;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Runs {@link ConverterBenchmark} for each converter at hand, in a JVM with that one's own jars.
 */
final class ConverterComparison {
  private static final String CLASS_PATH = "java.class.path";
  private static final List<String> DIRECTIONS = List.of("read", "write");

  private final CommandLine arguments;
  private final String registry;
  private final Map<Codec, List<Path>> jars = new EnumMap<>(Codec.class);

  ConverterComparison(CommandLine arguments, LocalStack stack) {
    this.arguments = arguments;
    registry = stack.registry().url();
    List<Path> plugins = new ArrayList<>(List.of(stack.unpack(PluginArchive.converters())));
    if (!arguments.alone()) {
      plugins.addAll(
          List.of(Downloads.worker(Downloads.KAFKA_VERSION), Downloads.apicurioConverter()));
    }
    plugins.addAll(arguments.peerFolders());
    for (Codec codec : Codec.values()) {
      plugins.stream()
          .map(ConverterComparison::jarsIn)
          .filter(found -> has(found, codec))
          .findFirst()
          .ifPresent(found -> jars.put(codec, found));
    }
  }

  List<String> figures() {
    List<String> figures = new ArrayList<>();
    for (String direction : DIRECTIONS) {
      Map<Codec, Double> speeds =
          Turns.medians(
              direction,
              List.copyOf(jars.keySet()),
              arguments.runs(),
              codec -> measure(codec, direction));
      speeds.forEach(
          (codec, speed) ->
              figures.add(
                  Figures.speed(
                      codec.format + " " + direction,
                      codec.label,
                      speed,
                      codec == codec.own() ? null : speeds.get(codec.own()))));
    }
    return figures;
  }

  private double measure(Codec codec, String direction) {
    ChainedOptionsBuilder options =
        new OptionsBuilder()
            .include(ConverterBenchmark.class.getName() + "." + direction)
            .param("codec", codec.name())
            .param("registry", registry)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT);
    if (arguments.recording() != null && codec == codec.own()) {
      options.jvmArgsAppend(
          "-XX:+UnlockDiagnosticVMOptions",
          "-XX:+DebugNonSafepoints",
          "-XX:StartFlightRecording=settings=profile,filename="
              + arguments.recording()
              + "-"
              + codec.format
              + "-"
              + direction
              + ".jfr");
    }
    // JMH gives a fork the class path that this property holds. As in a worker, a plugin's jars
    // come first.
    String own = System.getProperty(CLASS_PATH);
    Stream<Path> first =
        Stream.concat(
            requireNonNull(jars.get(codec)).stream(),
            jarsIn(Downloads.worker(Downloads.KAFKA_VERSION)).stream());
    System.setProperty(
        CLASS_PATH,
        first
                .filter(jar -> !jar.getFileName().toString().startsWith("slf4j-"))
                .map(jar -> jar + File.pathSeparator)
                .collect(joining())
            + own);
    try {
      return Unchecked.call(
          () -> new Runner(options.build()).runSingle().getPrimaryResult().getScore());
    } finally {
      System.setProperty(CLASS_PATH, own);
    }
  }

  private static List<Path> jarsIn(Path folder) {
    return Unchecked.call(
        () -> {
          try (Stream<Path> files = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
            return files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
          }
        });
  }

  private static boolean has(List<Path> found, Codec codec) {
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
