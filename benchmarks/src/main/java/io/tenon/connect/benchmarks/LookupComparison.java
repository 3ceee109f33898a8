package io.tenon.connect.benchmarks;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.localstack.Database;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.PluginArchive;
import io.tenon.connect.localstack.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Sets the cost of a cached lookup beside that of reading the same order with JsonConverter. */
final class LookupComparison {
  private static final String READ = "JSON read";
  private static final List<String> CACHES = List.of("PARTIAL", "FULL");

  private final CommandLine arguments;
  private final Database database;
  private final Path reports;
  private final List<Path> jars;

  LookupComparison(CommandLine arguments, LocalStack stack, Database database) {
    this.arguments = arguments;
    this.database = database;
    reports = stack.scratch();
    jars = Jmh.jarsIn(stack.unpack(PluginArchive.suite()));
  }

  List<String> figures() {
    List<String> sides = Stream.concat(CACHES.stream(), Stream.of(READ)).toList();
    Map<String, Double> speeds = Turns.medians("cached", sides, arguments.runs(), this::measure);
    double read = requireNonNull(speeds.get(READ));
    List<String> figures = new ArrayList<>(List.of(Figures.speed("cached", READ, read, null)));
    for (String cache : CACHES) {
      double speed = requireNonNull(speeds.get(cache));
      figures.add(
          Figures.speed("cached", cache, speed, null)
              + Figures.format(
                  "   %.0f%% of the read's cost, %s bytes a row",
                  100 * read / speed,
                  Unchecked.call(() -> Files.readString(reports.resolve(cache)))));
    }
    return figures;
  }

  private double measure(String side) {
    return side.equals(READ)
        ? Jmh.score(
            ConverterBenchmark.class,
            "read",
            Map.of("codec", Codec.KAFKA_JSON.name()),
            List.of(),
            null)
        : Jmh.score(
            LookupBenchmark.class,
            "join",
            Map.of(
                "cache",
                side,
                "database",
                database.url(),
                "report",
                reports.resolve(side).toString()),
            jars,
            arguments.recording("lookup-" + side));
  }
}
