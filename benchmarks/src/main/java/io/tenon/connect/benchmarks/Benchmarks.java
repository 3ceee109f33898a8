package io.tenon.connect.benchmarks;

import io.tenon.connect.benchmarks.harness.Chart;
import io.tenon.connect.benchmarks.harness.CommandLine;
import io.tenon.connect.benchmarks.harness.Measurement;
import io.tenon.connect.benchmarks.join.JoinComparison;
import io.tenon.connect.benchmarks.join.TableComparison;
import io.tenon.connect.benchmarks.micro.ConverterComparison;
import io.tenon.connect.benchmarks.micro.TransformComparison;
import io.tenon.connect.benchmarks.sink.ClickHouseComparison;
import io.tenon.connect.benchmarks.sink.SinkComparison;
import io.tenon.connect.benchmarks.source.SourceComparison;
import io.tenon.connect.benchmarks.workload.Customers;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.kafka.Topics;
import io.tenon.connect.localstack.process.Downloads;
import io.tenon.connect.localstack.process.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** The benchmark command. It prints each run as it ends, and then the figures. */
public final class Benchmarks {
  private Benchmarks() {}

  public static void main(String[] words) {
    CommandLine arguments;
    try {
      arguments = CommandLine.parse(words);
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage() + "\n" + CommandLine.USAGE);
      System.exit(2);
      return;
    }
    System.out.println(
        Measurement.format(
            "%d cores, Java %s, Kafka %s",
            Runtime.getRuntime().availableProcessors(),
            Runtime.version(),
            Downloads.KAFKA_VERSION));
    List<Measurement> figures = figures(arguments);
    System.out.println();
    figures.forEach(System.out::println);
    Path chart = arguments.chart();
    if (chart != null) {
      Unchecked.call(() -> Files.writeString(chart, Chart.svg(figures)));
    }
  }

  private static List<Measurement> figures(CommandLine arguments) {
    List<Measurement> figures = new ArrayList<>();
    // Each comparison has a stack of its own, so that no idle server shares its cores.
    if (CommandLine.SINK_PARTS.stream().anyMatch(arguments.parts()::contains)) {
      try (LocalStack stack = new LocalStack();
          Database database = stack.postgres().createDatabase("benchmark");
          Topics topics = stack.broker().topics()) {
        System.out.println(
            "PostgreSQL "
                + database.rows("SHOW server_version").get(0)
                + ", Debezium "
                + Downloads.DEBEZIUM_VERSION);
        figures.addAll(new SinkComparison(arguments, stack, database, topics).figures());
      }
    }
    if (arguments.parts().contains("mariadb")) {
      try (LocalStack stack = new LocalStack();
          Database database = stack.startMariaDb().createDatabase("benchmark");
          Topics topics = stack.broker().topics()) {
        System.out.println(database.rows("SELECT version()").get(0));
        figures.addAll(
            new SinkComparison(arguments, stack, database, topics).changelogFigures("mariadb"));
      }
    }
    if (CommandLine.CLICKHOUSE_PARTS.stream().anyMatch(arguments.parts()::contains)) {
      try (LocalStack stack = new LocalStack();
          Topics topics = stack.broker().topics()) {
        figures.addAll(new ClickHouseComparison(arguments, stack, topics).figures());
      }
    }
    if (arguments.parts().contains("source")) {
      try (LocalStack stack = new LocalStack()) {
        figures.addAll(new SourceComparison(arguments, stack).figures());
      }
    }
    if (arguments.parts().contains("join")) {
      figures.addAll(
          withCustomers(
              (stack, database) -> new JoinComparison(arguments, stack, database).figures()));
    }
    if (arguments.parts().contains("table")) {
      try (LocalStack stack = new LocalStack()) {
        figures.addAll(new TableComparison(arguments, stack).figures());
      }
    }
    if (arguments.parts().contains("large-table")) {
      try (LocalStack stack = new LocalStack()) {
        figures.addAll(new TableComparison(arguments, stack).largeTableFigures());
      }
    }
    if (arguments.parts().contains("cached")) {
      figures.addAll(
          withCustomers(
              (stack, database) ->
                  new TransformComparison(arguments, stack).lookupFigures(database)));
    }
    if (arguments.parts().contains("select")) {
      try (LocalStack stack = new LocalStack()) {
        figures.addAll(new TransformComparison(arguments, stack).selectFigures());
      }
    }
    if (arguments.parts().contains("converters")) {
      try (LocalStack stack = new LocalStack()) {
        figures.addAll(new ConverterComparison(arguments, stack).figures());
      }
    }
    return figures;
  }

  private static List<Measurement> withCustomers(
      BiFunction<LocalStack, Database, List<Measurement>> comparison) {
    try (LocalStack stack = new LocalStack();
        Database database = stack.postgres().createDatabase("benchmark")) {
      Customers.create(database);
      return comparison.apply(stack, database);
    }
  }
}
