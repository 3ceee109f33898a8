package io.tenon.connect.it.sink;

import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.Replays;
import io.tenon.connect.it.fixture.SharedCluster;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Dead letters that refer to one another are replayed on a real worker. */
class ReplayForeignKeysIT {
  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  private final String replayName = cluster.name + "-replay";

  @Tag("campaign")
  @Test
  void childWhoseDeadLetterPrecedesItsParentsLandsAfterIt() {
    cluster.database.execute(
        "CREATE TABLE t (id int PRIMARY KEY, parent int REFERENCES t, v text CONSTRAINT mended"
            + " CHECK (v <> 'mended'))");
    TOPICS.create(cluster.name, 1);
    Map<String, String> first = cluster.sink();
    WORKER.api().submit(cluster.name, first);
    cluster.send(2, "{'parent':1,'v':'mended'}");
    cluster.send(1, "{'parent':null,'v':'mended'}");
    cluster.awaitCommitted(WORKER, 2);
    cluster.database.execute("ALTER TABLE t DROP CONSTRAINT mended");

    Replays.run(WORKER, Replays.of(first, replayName));

    assertThat(cluster.database.rows("SELECT id, parent FROM t ORDER BY id"))
        .containsExactly("1|null", "2|1");
  }

  @Test
  void deadLettersThatReferToOneAnotherLandTogether() {
    cluster.database.execute(
        """
        CREATE TABLE t (id int PRIMARY KEY, boss int REFERENCES t,
          twin int NOT NULL REFERENCES t DEFERRABLE INITIALLY DEFERRED, founder int NOT NULL REFERENCES t);
        INSERT INTO t VALUES (0, null, 0, 0), (20, 21, 0, 0), (21, null, 0, 20), (30, 31, 0, 0), (31, 30, 0, 0), (32, 31, 0, 0);
        CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no'; END $$;
        CREATE TRIGGER closed BEFORE INSERT OR DELETE ON t FOR EACH ROW EXECUTE FUNCTION refuse()
        """);
    TOPICS.create(cluster.name, 1);
    Map<String, String> first = cluster.sink();
    WORKER.api().submit(cluster.name, first);
    String row = "{'boss':%s,'twin':%s,'founder':%s}";
    // A child of a cycle, and a cycle of a nullable key and one that is not.
    cluster.send(1, row.formatted(null, 0, 2));
    cluster.send(2, row.formatted(null, 0, 3));
    cluster.send(3, row.formatted(2, 0, 0));
    // A cycle of deferred keys, one of whose rows was a true orphan at first.
    cluster.send(4, row.formatted(99, 5, 0));
    cluster.send(4, row.formatted(null, 5, 0));
    cluster.send(5, row.formatted(null, 4, 0));
    // A cycle that lacks a parent.
    cluster.send(6, row.formatted(7, 0, 99));
    cluster.send(7, row.formatted(6, 0, 0));
    // Two cycles of deletes, of which the second has a child that stays.
    List.of(20, 21, 30, 31).forEach(id -> cluster.send(id, null));
    cluster.awaitCommitted(WORKER, 12);
    cluster.database.execute("DROP TRIGGER closed ON t");

    Replays.run(WORKER, Replays.of(first, replayName));

    assertThat(cluster.database.rows("TABLE t ORDER BY id"))
        .containsExactly(
            "0|null|0|0",
            "1|null|0|2",
            "2|null|0|3",
            "3|2|0|0",
            "4|null|5|0",
            "5|null|4|0",
            "30|31|0|0",
            "31|30|0|0",
            "32|31|0|0");
    assertThat(TOPICS.read(Replays.queueOf(replayName)))
        .extracting(ConsumerRecord::key)
        .containsExactlyInAnyOrder("6", "7", "30", "31");
  }

  @Tag("campaign")
  @Test
  void cycleLandsThoughARoundEndsInIt() {
    cluster.database.execute(
        "CREATE TABLE t (id int PRIMARY KEY, parent int REFERENCES t, v text CONSTRAINT mended"
            + " CHECK (v IS NULL))");
    TOPICS.create(cluster.name, 1);
    Map<String, String> first = cluster.sink();
    WORKER.api().submit(cluster.name, first);
    cluster.send(1, "{'parent':2,'v':''}");
    cluster.send(3, "{'parent':null,'v':'" + "x".repeat(300_000) + "'}");
    cluster.send(2, "{'parent':1,'v':''}");
    cluster.awaitCommitted(WORKER, 3);
    cluster.database.execute("ALTER TABLE t DROP CONSTRAINT mended");

    Replays.run(
        WORKER,
        Replays.of(
            first, replayName, "buffer.max.bytes=2000000", "consumer.override.max.poll.records=1"));

    assertThat(cluster.database.rows("SELECT id, parent FROM t ORDER BY id"))
        .containsExactly("1|2", "2|1", "3|null");
  }
}
