package io.tenon.connect.benchmarks.harness;

import static java.util.stream.Collectors.joining;

import io.tenon.connect.localstack.process.Downloads;
import io.tenon.connect.localstack.process.Unchecked;
import java.io.File;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.options.ChainedOptionsBuilder;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** Runs one JMH benchmark in a JVM with a plugin's jars and a worker's. */
public final class JmhRunner {
  private static final String CLASS_PATH = "java.class.path";

  private JmhRunner() {}

  /** Returns the benchmark's operations per second. */
  public static double score(
      Class<?> benchmark,
      String method,
      Map<String, String> parameters,
      List<Path> jars,
      @Nullable String recording) {
    ChainedOptionsBuilder options =
        new OptionsBuilder()
            .include(benchmark.getName() + "." + method)
            .shouldFailOnError(true)
            .verbosity(VerboseMode.SILENT);
    parameters.forEach(options::param);
    if (recording != null) {
      options.jvmArgsAppend("-XX:+UnlockDiagnosticVMOptions", "-XX:+DebugNonSafepoints", recording);
    }
    // JMH takes a fork's class path from this property. As in a worker, the plugin's jars come
    // first.
    String own = System.getProperty(CLASS_PATH);
    System.setProperty(
        CLASS_PATH,
        Stream.concat(jars.stream(), jarsIn(Downloads.worker(Downloads.KAFKA_VERSION)).stream())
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

  public static List<Path> jarsIn(Path folder) {
    return Unchecked.call(
        () -> {
          try (Stream<Path> files = Files.walk(folder, FileVisitOption.FOLLOW_LINKS)) {
            return files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
          }
        });
  }
}
