package io.tenon.connect.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.tenon.connect.localstack.Await;
import io.tenon.connect.localstack.Commands;
import io.tenon.connect.localstack.ConnectApi;
import io.tenon.connect.localstack.ConnectWorker;
import io.tenon.connect.localstack.Database;
import io.tenon.connect.localstack.Downloads;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.PluginArchive;
import io.tenon.connect.localstack.Postgres;
import io.tenon.connect.localstack.Topics;
import io.tenon.connect.localstack.Unchecked;
import java.io.File;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.transforms.Transformation;

/** Joins a topic of orders to their customers, in a stage of the JDBC sink and in Flink. */
final class JoinComparison {
  static final String LOOKUP = "io.tenon.connect.jdbc.JdbcLookup";

  private static final String TOPIC = "join";

  private final CommandLine arguments;
  private final LocalStack stack;
  private final Database database;
  private final Path folder;
  private long checksum;
  private int trials;

  private record Side(boolean flink, String cache) {
    @Override
    public String toString() {
      return (flink ? "Flink " : "Tenon ") + cache;
    }
  }

  JoinComparison(CommandLine arguments, LocalStack stack, Database database) {
    this.arguments = arguments;
    this.stack = stack;
    this.database = database;
    this.folder = stack.scratch();
  }

  List<String> figures() {
    fillTopic();
    Path tally = stack.plugin(Transformation.class, TallyTransform.class, Tally.class);
    ConnectWorker worker =
        stack.startWorker(arguments.worker(TOPIC, List.of(PluginArchive.suite(), tally)));
    List<Side> sides =
        Stream.of("NONE", "PARTIAL")
            .flatMap(cache -> Stream.of(new Side(false, cache), new Side(true, cache)))
            .filter(side -> !(side.flink && arguments.alone()))
            .toList();
    Process flink = arguments.alone() ? null : startFlink();
    try {
      Map<Side, Double> speeds =
          Turns.medians(
              TOPIC,
              sides,
              arguments.runs(),
              side ->
                  side.flink
                      ? runFlink(requireNonNull(flink), side.cache)
                      : runTenon(worker.api(), side.cache));
      return sides.stream()
          .map(
              side ->
                  Figures.speed(
                      TOPIC,
                      side,
                      requireNonNull(speeds.get(side)),
                      side.flink ? speeds.get(new Side(false, side.cache)) : null))
          .toList();
    } finally {
      if (flink != null) {
        flink.destroyForcibly();
      }
      worker.stop();
    }
  }

  private void fillTopic() {
    try (Topics topics = stack.broker().topics()) {
      topics.create(TOPIC, 1);
      for (int id = 0; id < Order.JOINED; id++) {
        Order order = Order.of(id, id);
        topics.send(TOPIC, Order.key(id), order.json());
        checksum =
            Tally.next(
                checksum,
                order.id(),
                order.customerId(),
                order.seq(),
                order.productId(),
                order.quantity(),
                order.amount(),
                order.status(),
                order.country(),
                order.note(),
                order.paid(),
                Customers.name(order.customerId()),
                Customers.tier(order.customerId()));
      }
      topics.flush();
    }
  }

  private double runTenon(ConnectApi worker, String cache) {
    String name = "join-" + ++trials;
    Path report = folder.resolve(name);
    Map<String, String> config = Sink.TENON_JSON.config(TOPIC, database, "never_written", true);
    // Flink does not read the keys either.
    config.put("key.converter", "org.apache.kafka.connect.converters.ByteArrayConverter");
    config.put("auto.create", "true");
    config.put("stages", "join,tally");
    config.put("stages.join.type", LOOKUP);
    Customers.lookup(database.url(), cache)
        .forEach((option, value) -> config.put("stages.join." + option, value));
    config.put("stages.tally.type", TallyTransform.class.getName());
    config.put("stages.tally.report", report.toString());
    worker.submit(name, config);
    double speed = awaitSpeed(report, () -> worker.checkHealthy(name));
    worker.delete(name);
    Await.pause(Duration.ofSeconds(1));
    return speed;
  }

  private double runFlink(Process flink, String cache) {
    Path report = folder.resolve("join-" + ++trials);
    new PrintStream(flink.getOutputStream(), true, UTF_8).println(cache + " " + report);
    return awaitSpeed(
        report,
        () -> {
          if (!flink.isAlive()) {
            throw new IllegalStateException("Flink failed, as printed above");
          }
        });
  }

  private double awaitSpeed(Path report, Runnable checkHealth) {
    TallyReport result = TallyReport.await(report, checkHealth);
    if (result.checksum() != checksum) {
      throw new IllegalStateException(report.getFileName() + " gave a wrong result");
    }
    return Order.JOINED * 1e9 / result.nanos();
  }

  private Process startFlink() {
    return Unchecked.call(
        new ProcessBuilder(
                    Commands.javaProgram(),
                    "-Xmx2G",
                    "-XX:+UseG1GC",
                    "-Djava.io.tmpdir=" + folder,
                    "-Dorg.slf4j.simpleLogger.defaultLogLevel=error",
                    "-cp",
                    Commands.homeOf(Tally.class)
                        + File.pathSeparator
                        + Downloads.flink()
                        + File.separator
                        + "*",
                    Tally.class.getPackageName() + ".FlinkJoin",
                    stack.broker().address(),
                    TOPIC,
                    database.url(),
                    Postgres.USER,
                    Postgres.PASSWORD)
                .redirectOutput(ProcessBuilder.Redirect.INHERIT)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
            ::start);
  }
}
