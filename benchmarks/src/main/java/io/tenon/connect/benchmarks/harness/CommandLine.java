package io.tenon.connect.benchmarks.harness;

import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.WorkerOptions;
import io.tenon.connect.localstack.process.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of the benchmark command.
 *
 * @param parts which of {@link #PARTS} to run
 * @param alone whether to leave out the peers that the command would download
 * @param peersOnly whether to leave Tenon out of the scripts' parts
 * @param scale the fraction of their records that the scripts' parts process
 * @param peers a folder that holds the plugin folders of further peers
 * @param baseline the archive of another version of Tenon, whose sinks are measured too
 * @param recordings a folder for flight recordings of Tenon's runs
 * @param chart the SVG file to draw the results in
 */
public record CommandLine(
    Set<String> parts,
    int runs,
    boolean alone,
    boolean peersOnly,
    double scale,
    @Nullable Path peers,
    @Nullable Path baseline,
    @Nullable Path recordings,
    @Nullable Path chart) {
  public static final List<String> SINK_PARTS =
      List.of("distinct", "changelog", "latency", "shapes");
  public static final List<String> CLICKHOUSE_PARTS = List.of("append", "replace", "shapes");
  public static final List<String> SCRIPT_PARTS =
      List.of(
          "aggregate",
          "retract",
          "large-state",
          "script-latency",
          "pull-query",
          "hopping",
          "sessions",
          "script-join",
          "stream-join",
          "foreign-key",
          "nexmark",
          "q3",
          "q4",
          "q5",
          "q7",
          "q8",
          "q11",
          "q17");
  static final List<String> PARTS =
      Stream.of(
              SINK_PARTS,
              CLICKHOUSE_PARTS,
              SCRIPT_PARTS,
              List.of(
                  "memory",
                  "mariadb",
                  "shop",
                  "source",
                  "join",
                  "table",
                  "large-table",
                  "cached",
                  "select",
                  "converters"))
          .flatMap(List::stream)
          .distinct()
          .toList();
  public static final String USAGE =
      "Usage: bin/benchmark [PART...] [--runs N] [--alone] [--peers FOLDER] [--baseline ARCHIVE]"
          + " [--jfr FOLDER] [--chart FILE]\n"
          + "For the scripts' parts: [--scale FRACTION] [--peers-only]\n"
          + "Parts: "
          + String.join(" ", PARTS);

  public static CommandLine parse(String... words) {
    Set<String> parts = new HashSet<>();
    Map<String, String> options = new HashMap<>();
    for (int i = 0; i < words.length; i++) {
      if (PARTS.contains(words[i])) {
        parts.add(words[i]);
      } else if (List.of("--alone", "--peers-only").contains(words[i])) {
        options.put(words[i], "");
      } else if (List.of("--runs", "--scale", "--peers", "--baseline", "--jfr", "--chart")
              .contains(words[i])
          && i + 1 < words.length) {
        options.put(words[i], words[++i]);
      } else {
        throw new IllegalArgumentException("Unexpected " + words[i]);
      }
    }
    if (parts.equals(Set.of("memory"))) {
      throw new IllegalArgumentException("memory repeats the workloads that are named with it");
    }
    if (options.containsKey("--alone") && options.containsKey("--peers-only")) {
      throw new IllegalArgumentException("--alone and --peers-only leave nothing to run");
    }
    return new CommandLine(
        parts.isEmpty() ? Set.copyOf(PARTS) : parts,
        Math.max(1, Integer.parseInt(options.getOrDefault("--runs", "3"))),
        options.containsKey("--alone"),
        options.containsKey("--peers-only"),
        scale(options.getOrDefault("--scale", "1")),
        path(options.get("--peers")),
        path(options.get("--baseline")),
        path(options.get("--jfr")),
        path(options.get("--chart")));
  }

  /** Returns how many of a workload's records to process. */
  public int scaled(int records) {
    return (int) Math.round(records * scale);
  }

  /**
   * Returns the JVM option that makes a flight recording with this name, or null if no recordings
   * were requested.
   */
  public @Nullable String recording(String name) {
    Path folder = recordings;
    return folder == null
        ? null
        : "-XX:StartFlightRecording=settings=profile,filename="
            + Unchecked.call(() -> Files.createDirectories(folder)).resolve(name + ".jfr");
  }

  /** The options of a worker with Kafka's default settings. */
  public WorkerOptions worker(String name, List<Path> plugins) {
    WorkerOptions options = WorkerOptions.standard(name, plugins);
    return options.withJvmOptions(Stream.ofNullable(recording(name)).toList());
  }

  public WorkerOptions workerWithPeers(String name, List<Path> plugins) {
    WorkerOptions options =
        worker(name, Stream.concat(plugins.stream(), peerFolders().stream()).toList());
    return peers == null ? options : options.withSetting("plugin.discovery", "hybrid_warn");
  }

  public WorkerOptions smallWorker(String name) {
    return worker(name, List.of(PluginArchive.suite()))
        .withJvmOptions(List.of("-Xmx512m", "-XX:+ExitOnOutOfMemoryError"));
  }

  public List<Path> peerFolders() {
    Path folder = peers;
    return folder == null
        ? List.of()
        : Unchecked.call(
            () -> {
              try (Stream<Path> folders = Files.list(folder)) {
                return folders.toList();
              }
            });
  }

  private static double scale(String text) {
    double scale = Double.parseDouble(text);
    if (scale >= 0.001 && scale <= 1) {
      return scale;
    }
    throw new IllegalArgumentException("--scale must be from 0.001 to 1");
  }

  private static @Nullable Path path(@Nullable String name) {
    return name == null ? null : Path.of(name).toAbsolutePath();
  }
}
