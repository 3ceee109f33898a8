package io.tenon.connect.benchmarks.micro;

import static java.util.Objects.requireNonNull;

import io.tenon.connect.benchmarks.harness.AlternatingRuns;
import io.tenon.connect.benchmarks.harness.CommandLine;
import io.tenon.connect.benchmarks.harness.Jmh;
import io.tenon.connect.benchmarks.harness.Measurement;
import io.tenon.connect.benchmarks.workload.ConverterSide;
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

/** Sets the cost of a transform beside that of reading the same order with JsonConverter. */
public final class TransformComparison {
  private static final String READ = "JSON read";

  private final CommandLine arguments;
  private final Path reports;
  private final List<Path> jars;

  public TransformComparison(CommandLine arguments, LocalStack stack) {
    this.arguments = arguments;
    reports = stack.scratch();
    jars = Jmh.jarsIn(stack.unpack(PluginArchive.suite()));
  }

  public List<Measurement> lookupFigures(Database database) {
    return figures(
        "cached",
        List.of("PARTIAL", "FULL"),
        cache ->
            Jmh.score(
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

  public List<Measurement> selectFigures() {
    return figures(
        "select",
        List.of("Struct", "map"),
        form ->
            Jmh.score(
                SelectBenchmark.class,
                "select",
                Map.of("form", form),
                jars,
                arguments.recording("select-" + form)),
        form -> "");
  }

  private List<Measurement> figures(
      String work,
      List<String> sides,
      ToDoubleFunction<String> measure,
      UnaryOperator<String> remark) {
    Map<String, Double> speeds =
        AlternatingRuns.medians(
            work,
            Stream.concat(sides.stream(), Stream.of(READ)).toList(),
            arguments.runs(),
            side -> side.equals(READ) ? read() : measure.applyAsDouble(side));
    double read = requireNonNull(speeds.get(READ));
    List<Measurement> figures = new ArrayList<>(List.of(Measurement.of(work, READ, read)));
    for (String side : sides) {
      double speed = requireNonNull(speeds.get(side));
      figures.add(
          Measurement.of(work, side, speed)
              .with(
                  Measurement.format("%.0f%% of the read's cost", 100 * read / speed)
                      + remark.apply(side)));
    }
    return figures;
  }

  private static double read() {
    return Jmh.score(
        ConverterBenchmark.class,
        "read",
        Map.of("codec", ConverterSide.KAFKA_JSON.name()),
        List.of(),
        null);
  }
}
