package io.tenon.connect.benchmarks;

import io.tenon.connect.localstack.Unchecked;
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
 * The command line.
 *
 * @param parts which of {@link #PARTS} to run
 * @param peers a folder of further plugin folders
 * @param recording a file for a flight recording of the worker, and the start of the names of the
 *     converters'
 */
record CommandLine(
    Set<String> parts, int runs, boolean alone, @Nullable Path peers, @Nullable Path recording) {
  static final String CONVERTERS = "converters";
  static final List<String> PARTS =
      List.of("distinct", "changelog", "latency", "memory", CONVERTERS);
  static final String USAGE =
      "Usage: bin/benchmark [distinct] [changelog] [latency] [memory] [converters] [--runs N]"
          + " [--alone] [--peers FOLDER] [--jfr FILE]";

  static CommandLine parse(String... words) {
    Set<String> parts = new HashSet<>();
    Map<String, String> options = new HashMap<>();
    for (int i = 0; i < words.length; i++) {
      if (PARTS.contains(words[i])) {
        parts.add(words[i]);
      } else if (words[i].equals("--alone")) {
        options.put(words[i], "");
      } else if (List.of("--runs", "--peers", "--jfr").contains(words[i]) && i + 1 < words.length) {
        options.put(words[i], words[++i]);
      } else {
        throw new IllegalArgumentException("Unexpected " + words[i]);
      }
    }
    return new CommandLine(
        parts.isEmpty() ? Set.copyOf(PARTS) : parts,
        Math.max(1, Integer.parseInt(options.getOrDefault("--runs", "5"))),
        options.containsKey("--alone"),
        path(options.get("--peers")),
        path(options.get("--jfr")));
  }

  List<Path> peerFolders() {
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

  private static @Nullable Path path(@Nullable String name) {
    return name == null ? null : Path.of(name).toAbsolutePath();
  }
}
