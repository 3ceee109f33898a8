package io.tenon.connect.benchmarks;

import io.tenon.connect.localstack.ConnectWorker;
import io.tenon.connect.localstack.Database;
import io.tenon.connect.localstack.Downloads;
import io.tenon.connect.localstack.LocalStack;
import io.tenon.connect.localstack.PluginArchive;
import io.tenon.connect.localstack.Postgres;
import io.tenon.connect.localstack.Topics;
import java.util.List;

/** Joins a topic of orders to their customers in PostgreSQL, with JdbcLookup and with Flink. */
final class JoinComparison {
  static final String LOOKUP = "io.tenon.connect.jdbc.JdbcLookup";

  private final CommandLine arguments;
  private final LocalStack stack;
  private final Database database;

  JoinComparison(CommandLine arguments, LocalStack stack, Database database) {
    this.arguments = arguments;
    this.stack = stack;
    this.database = database;
  }

  List<Figure> figures() {
    String broker = stack.broker().address();
    ConnectWorker worker =
        stack.startWorker(arguments.worker("join", List.of(PluginArchive.suite())));
    try (Topics topics = stack.broker().topics();
        PeerProcess flink =
            new PeerProcess(
                "FlinkJoin",
                Downloads.flink(),
                stack.scratch(),
                broker,
                JoinTrials.ORDERS,
                database.url(),
                Postgres.USER,
                Postgres.PASSWORD)) {
      JoinTrials trials = new JoinTrials(broker, topics, 1);
      return Turns.paired(
          "join",
          List.of("NONE", "PARTIAL"),
          "Flink",
          arguments,
          (cache, largeBatches) ->
              trials.runTenon(
                  worker.api(), LOOKUP, Customers.lookup(database.url(), cache), largeBatches),
          cache ->
              trials.run(
                  output -> flink.send(cache + " " + output),
                  output -> flink.checkHealth(),
                  output -> {}));
    } finally {
      worker.stop();
    }
  }
}
