package io.tenon.connect.it.manual;

import static io.tenon.connect.it.fixture.SharedCluster.POSTGRES;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.ExampleSubmissions;
import io.tenon.connect.it.fixture.ProjectFiles;
import io.tenon.connect.it.fixture.Replays;
import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.it.fixture.SubmitsExamples;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.process.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Follows {@code docs/replication.md}, with the page's own statements, and expects the rows that it
 * shows.
 */
class ReplicationPageIT {
  private static final List<String> TABLES = List.of("customers", "orders");

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  private final Database source = cluster.database;
  private final Database replica = POSTGRES.createDatabase(cluster.name + "_replica");
  private final String page = Files.readString(ProjectFiles.ROOT.resolve("docs/replication.md"));
  private final Iterator<String> statements = blocks("sql").iterator();
  private final Iterator<String> outputs = blocks("text").iterator();

  ReplicationPageIT() throws IOException {}

  @AfterEach
  void close() {
    replica.close();
  }

  @Test
  @SubmitsExamples({"replica-source.json", "replica-sink.json", "replica-replay.json"})
  void fromAnEmptyTargetToAMendedDeadLetter() throws IOException {
    source.execute(statements.next());
    TABLES.forEach(table -> TOPICS.create("shop.public." + table, 1));
    Map<String, String> debezium = example("replica-source.json");
    debezium.putAll(cluster.debezium(".*", "topic.prefix=shop"));
    ExampleSubmissions.submit(WORKER, "shop-source", debezium);
    Map<String, String> sink = onReplica("replica-sink.json");
    ExampleSubmissions.submit(WORKER, "shop-replica", sink);
    awaitCommitted(4);
    assertShown("SELECT * FROM orders ORDER BY id");

    source.execute(statements.next());
    awaitCommitted(5);
    assertShown("SELECT * FROM orders ORDER BY id");

    source.execute(statements.next());
    String question = outputs.next().replace("...", "").strip();
    Await.until("the question", () -> WORKER.log().contains(question));
    WORKER
        .api()
        .submit("shop-replica", SharedCluster.with(sink, "column.renames=customers.tier=segment"));
    awaitCommitted(6);

    replica.execute(statements.next());
    source.execute(statements.next());
    awaitCommitted(9);
    assertThat(TOPICS.read("shop-dead"))
        .hasSize(2)
        .allSatisfy(
            letter ->
                assertThat(SharedCluster.header(letter, "exception.message"))
                    .contains("shop.public.orders-0@", "no_refunds"));
    source.execute(statements.next());
    awaitCommitted(10);

    replica.execute(statements.next());
    Map<String, String> replay =
        SharedCluster.with(onReplica("replica-replay.json"), "name=shop-replay");
    ExampleSubmissions.submit(WORKER, "shop-replay", replay);
    Replays.awaitDone(WORKER, replay);
    assertShown("SELECT * FROM orders WHERE id > 3 ORDER BY id");
    for (String table : TABLES) {
      String query = "SELECT to_jsonb(t) FROM " + table + " t ORDER BY id";
      assertThat(replica.rows(query)).isEqualTo(source.rows(query));
    }
    assertThat(statements).isExhausted();
  }

  private Map<String, String> example(String file) throws IOException {
    assertThat(blocks("json"))
        .contains(Files.readString(ProjectFiles.ROOT.resolve("examples").resolve(file)));
    return cluster.asWritten(file);
  }

  private Map<String, String> onReplica(String file) throws IOException {
    Map<String, String> config = example(file);
    config.putAll(replica.login());
    return SharedCluster.with(config, "errors.deadletterqueue.topic.replication.factor=1");
  }

  private static void awaitCommitted(long records) {
    Await.until(
        "the sink to commit " + records + " records",
        () -> {
          WORKER.api().checkHealthy("shop-replica");
          return TOPICS.committedBy("shop-replica") == records;
        });
  }

  private void assertShown(String query) {
    assertThat(replica.rows(query))
        .isEqualTo(
            outputs.next().replace(" ", "").lines().filter(line -> line.matches("\\d.*")).toList());
  }

  private List<String> blocks(String language) {
    return Pattern.compile("(?s)```" + language + "\n(.*?)```")
        .matcher(page)
        .results()
        .map(block -> block.group(1))
        .toList();
  }
}
