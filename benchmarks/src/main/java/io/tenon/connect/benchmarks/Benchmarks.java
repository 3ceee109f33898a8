package io.tenon.connect.benchmarks;

import io.tenon.connect.benchmarks.harness.BenchmarkResult;
import io.tenon.connect.benchmarks.harness.Chart;
import io.tenon.connect.benchmarks.harness.CommandLine;
import io.tenon.connect.benchmarks.join.JdbcLookupComparison;
import io.tenon.connect.benchmarks.join.TopicLookupComparison;
import io.tenon.connect.benchmarks.micro.ConverterComparison;
import io.tenon.connect.benchmarks.micro.TransformComparison;
import io.tenon.connect.benchmarks.script.ScriptComparison;
import io.tenon.connect.benchmarks.sink.ClickHouseSinkComparison;
import io.tenon.connect.benchmarks.sink.JdbcSinkComparison;
import io.tenon.connect.benchmarks.sink.ShopComparison;
import io.tenon.connect.benchmarks.source.JdbcSourceComparison;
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
import java.util.stream.Stream;

/** The benchmark command. It prints each run as it ends, and then a summary of the results. */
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
        BenchmarkResult.format(
            "%d cores, Java %s, Kafka %s",
            Runtime.getRuntime().availableProcessors(),
            Runtime.version(),
            Downloads.KAFKA_VERSION));
    List<BenchmarkResult> results = results(arguments);
    System.out.println();
    results.forEach(System.out::println);
    Path chart = arguments.chart();
    if (chart != null) {
      Unchecked.call(() -> Files.writeString(chart, Chart.svg(results)));
    }
  }

  /** Each comparison has a stack of its own, so that no idle server shares its cores. */
  private static List<BenchmarkResult> results(CommandLine arguments) {
    return Stream.concat(sinkResults(arguments).stream(), otherResults(arguments).stream())
        .toList();
  }

  private static List<BenchmarkResult> sinkResults(CommandLine arguments) {
    List<BenchmarkResult> results = new ArrayList<>();
    if (CommandLine.SINK_PARTS.stream().anyMatch(arguments.parts()::contains)) {
      try (LocalStack stack = new LocalStack();
          Database database = stack.postgres().createDatabase("benchmark");
          Topics topics = stack.broker().topics()) {
        System.out.println(
            "PostgreSQL "
                + database.rows("SHOW server_version").get(0)
                + ", Debezium "
                + Downloads.DEBEZIUM_VERSION);
        results.addAll(new JdbcSinkComparison(arguments, stack, database, topics).results());
      }
    }
    if (arguments.parts().contains("shop")) {
      try (LocalStack stack = new LocalStack();
          Database database = stack.postgres().createDatabase("benchmark");
          Topics topics = stack.broker().topics()) {
        results.addAll(new ShopComparison(arguments, stack, database, topics).results());
      }
    }
    if (arguments.parts().contains("mariadb")) {
      try (LocalStack stack = new LocalStack();
          Database database = stack.startMariaDb().createDatabase("benchmark");
          Topics topics = stack.broker().topics()) {
        System.out.println(database.rows("SELECT version()").get(0));
        results.addAll(
            new JdbcSinkComparison(arguments, stack, database, topics).changelogResults("mariadb"));
      }
    }
    if (CommandLine.CLICKHOUSE_PARTS.stream().anyMatch(arguments.parts()::contains)) {
      try (LocalStack stack = new LocalStack();
          Topics topics = stack.broker().topics()) {
        results.addAll(new ClickHouseSinkComparison(arguments, stack, topics).results());
      }
    }
    return results;
  }

  private static List<BenchmarkResult> otherResults(CommandLine arguments) {
    List<BenchmarkResult> results = new ArrayList<>();
    if (arguments.parts().contains("source")) {
      try (LocalStack stack = new LocalStack()) {
        results.addAll(new JdbcSourceComparison(arguments, stack).results());
      }
    }
    if (arguments.parts().contains("join")) {
      results.addAll(
          withCustomers(
              (stack, database) -> new JdbcLookupComparison(arguments, stack, database).results()));
    }
    if (arguments.parts().contains("table")) {
      try (LocalStack stack = new LocalStack()) {
        results.addAll(new TopicLookupComparison(arguments, stack).results());
      }
    }
    if (arguments.parts().contains("large-table")) {
      try (LocalStack stack = new LocalStack()) {
        results.addAll(new TopicLookupComparison(arguments, stack).largeTableResults());
      }
    }
    if (CommandLine.SCRIPT_PARTS.stream().anyMatch(arguments.parts()::contains)) {
      try (LocalStack stack = new LocalStack();
          Topics topics = stack.broker().topics()) {
        results.addAll(new ScriptComparison(arguments, stack, topics).results());
      }
    }
    if (arguments.parts().contains("cached")) {
      results.addAll(
          withCustomers(
              (stack, database) ->
                  new TransformComparison(arguments, stack).lookupResults(database)));
    }
    if (arguments.parts().contains("select")) {
      try (LocalStack stack = new LocalStack()) {
        results.addAll(new TransformComparison(arguments, stack).selectResults());
      }
    }
    if (arguments.parts().contains("converters")) {
      try (LocalStack stack = new LocalStack()) {
        results.addAll(new ConverterComparison(arguments, stack).results());
      }
    }
    return results;
  }

  private static List<BenchmarkResult> withCustomers(
      BiFunction<LocalStack, Database, List<BenchmarkResult>> comparison) {
    try (LocalStack stack = new LocalStack();
        Database database = stack.postgres().createDatabase("benchmark")) {
      Customers.create(database);
      return comparison.apply(stack, database);
    }
  }
}
