package io.tenon.connect.it.sink;

import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.Replays;
import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.it.fixture.SinkUnderTest;
import io.tenon.connect.it.fixture.SinkUnderTest.DatabaseKind;
import io.tenon.connect.localstack.process.Await;
import java.sql.Connection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Dead letters are replayed on a real worker, while the connector that rejected them runs on. */
class ReplayIT {
  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  private final String replayName = cluster.name + "-replay";

  @ParameterizedTest
  @EnumSource
  void deadLetterLandsUnlessALaterChangeOfItsKeyHas(DatabaseKind kind) {
    SinkUnderTest sink = new SinkUnderTest(cluster, kind, true);
    TOPICS.create(cluster.name, 2);
    constrain(sink, "mended", "v NOT LIKE 'mended%'");
    constrain(sink, "bad", "v NOT LIKE 'bad%'");
    sink.config
        .keySet()
        .removeIf(option -> option.matches("table.name.format|.*context.headers.*"));
    // Under the dead-letter topic's name, this chain would drop every record, and find no table.
    sink.submit(
        "transforms=only,route",
        "transforms.only.type=org.apache.kafka.connect.transforms.Filter",
        "transforms.only.predicate=ours",
        "transforms.only.negate=true",
        "predicates=ours",
        "predicates.ours.type=org.apache.kafka.connect.transforms.predicates.TopicNameMatches",
        "predicates.ours.pattern=" + cluster.name,
        "transforms.route.type=org.apache.kafka.connect.transforms.RegexRouter",
        "transforms.route.regex=" + cluster.name,
        "transforms.route.replacement=t");
    // Each wave is written before the next, or a later change would replace the bad one unseen.
    int sent = send(0, "1=old", "2=old", "3=old", "4=old", "5=old", "6=old");
    sent = send(sent, "1=mended", "2=mended", "3=mended", "4=mended", "5=mended", "6=bad");
    sent = send(sent, "2=later", "3=", "4=mended later", "5=bad later");
    TOPICS.readBytes(cluster.deadLetterTopic()).forEach(this::sendAgain);
    sink.execute("ALTER TABLE t DROP CONSTRAINT mended");

    Map<String, String> replay = Replays.of(sink.config, replayName);
    Replays.run(WORKER, replay);
    assertThat(sink.rows())
        .containsExactly("1|mended", "2|later", "4|mended later", "5|mended", "6|old");

    WORKER.api().restartTasks(replayName);
    sent = send(sent, "1=after the replay", "6=after the failure", "7=bad");
    TOPICS.readBytes(cluster.deadLetterTopic()).forEach(this::sendAgain);
    Replays.awaitDone(WORKER, replay);
    sink.execute("ALTER TABLE t DROP CONSTRAINT bad");
    Replays.run(WORKER, Replays.of(replay, replayName + "2"));
    send(sent, "4=last");

    assertThat(sink.rows())
        .containsExactly(
            "1|after the replay",
            "2|later",
            "4|last",
            "5|bad later",
            "6|after the failure",
            "7|bad");
    assertThat(TOPICS.size(Replays.queueOf(replayName + "2"))).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void insertLandsOnceWithItsFirstPosition(DatabaseKind kind) {
    SinkUnderTest sink = new SinkUnderTest(cluster, kind, false);
    sink.replaceTable(
        kind == DatabaseKind.POSTGRES
            ? "(id int, v text, topic text, part int, pos bigint)"
            : "(id Int32, v String, topic String, part Int32, pos Int64) ENGINE = MergeTree ORDER"
                + " BY id");
    constrain(sink, "mended", "v != 'mended'");
    constrain(sink, "bad", "v != 'bad'");
    TOPICS.create(cluster.name, 1);
    sink.submit("pk.mode=kafka", "pk.fields=topic,part,pos");
    send(0, "1=good", "1=mended", "1=bad", "1=mended", "1=good");
    TOPICS.readBytes(cluster.deadLetterTopic()).forEach(this::sendAgain);
    // Inserts need nothing of the original topic.
    TOPICS.deleteBefore(cluster.name, 0, 5);
    sink.execute("ALTER TABLE t DROP CONSTRAINT mended");

    Replays.run(WORKER, Replays.of(sink.config, replayName));
    WORKER.api().delete(replayName);
    sink.execute("ALTER TABLE t DROP CONSTRAINT bad");
    if (kind == DatabaseKind.CLICKHOUSE) {
      // This is what a crash leaves between an insert and its entry in the log.
      sink.query("TRUNCATE TABLE tenon_versions");
    }
    Replays.run(WORKER, Replays.of(sink.config, replayName + "2"));

    assertThat(
            sink.query(
                "SELECT pos, v FROM t WHERE part = 0 AND topic = '"
                    + cluster.name
                    + "' ORDER BY pos"))
        .containsExactly("0|good", "1|mended", "2|bad", "3|mended", "4|good");
  }

  @Test
  void onlyTheColumnsThatNoLaterChangeHasSetAreWritten() {
    cluster.database.execute(
        """
        CREATE TABLE t (id int PRIMARY KEY, a text NOT NULL DEFAULT '-', b text CONSTRAINT mended CHECK (b <> 'dead'));
        CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no'; END $$;
        CREATE TRIGGER kept BEFORE DELETE ON t FOR EACH ROW EXECUTE FUNCTION refuse()
        """);
    TOPICS.create(cluster.name, 1);
    Map<String, String> first = cluster.sink();
    WORKER.api().submit(cluster.name, first);
    cluster.send(1, "{'a':'dead','b':'dead'}");
    cluster.send(2, "{'a':'old','b':'old'}");
    cluster.awaitCommitted(WORKER, 2);
    cluster.send(2, null);
    cluster.awaitCommitted(WORKER, 3);
    cluster.send(1, "{'a':'later'}");
    cluster.send(2, "{'b':'later'}");
    cluster.awaitCommitted(WORKER, 5);
    cluster.database.execute("ALTER TABLE t DROP CONSTRAINT mended; DROP TRIGGER kept ON t");

    Replays.run(WORKER, Replays.of(first, replayName));

    assertThat(cluster.database.rows("TABLE t ORDER BY id"))
        .containsExactly("1|later|dead", "2|-|later");
  }

  @Test
  void changeThatComesDuringTheReplaysTransactionIsWrittenAfterIt() throws Exception {
    SinkUnderTest sink = new SinkUnderTest(cluster, DatabaseKind.POSTGRES, true);
    constrain(sink, "mended", "v <> 'mended'");
    TOPICS.create(cluster.name, 1);
    sink.submit();
    send(0, "1=mended");
    cluster.database.execute(
        """
        ALTER TABLE t DROP CONSTRAINT mended;
        CREATE FUNCTION held() RETURNS trigger LANGUAGE plpgsql
          AS $$ BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END $$;
        CREATE TRIGGER held BEFORE INSERT ON t FOR EACH ROW EXECUTE FUNCTION held()
        """);
    Map<String, String> replay = Replays.of(sink.config, replayName);
    try (Connection holder = cluster.database.connect()) {
      holder.createStatement().execute("SELECT pg_advisory_lock(1)");
      WORKER.api().submit(replayName, replay);
      Await.until("the replay to reach its insert", () -> waitingSessions() == 1);
      // The delete finds no row to wait for, so only the lock on its offset can hold it back.
      cluster.send(1, null);
      TOPICS.flush();
      Await.until("the first connector to wait", () -> waitingSessions() == 2);
    }
    Replays.awaitDone(WORKER, replay);
    cluster.awaitCommitted(WORKER, 2);

    assertThat(sink.rows()).isEmpty();
  }

  @Test
  void replayStopsWhereItCannotKnowAndNamesTheLineThatSettlesIt() {
    SinkUnderTest sink = new SinkUnderTest(cluster, DatabaseKind.POSTGRES, true);
    constrain(sink, "mended", "v <> 'mended'");
    TOPICS.create(cluster.name, 1);
    sink.submit();
    int sent = send(0, "1=mended", "2=mended");
    send(sent, "1=lost", "2=kept", "3=mended");
    TOPICS.deleteBefore(cluster.name, 0, 3);
    sink.execute("ALTER TABLE t DROP CONSTRAINT mended");
    Map<String, String> replay = Replays.of(sink.config, replayName);

    assertThat(Replays.failureOf(WORKER, replay))
        .contains(cluster.name + "-0@0: retention", "replay.on.doubt=skip");
    assertThat(sink.rows()).containsExactly("1|lost", "2|kept", "3|mended");

    TOPICS.send(cluster.deadLetterTopic(), "4", "{\"v\":\"from nowhere\"}");
    assertThat(Replays.failureOf(WORKER, Replays.of(sink.config, replayName + "2")))
        .contains("no headers that give its first position", "replay.on.doubt=skip");

    Replays.run(WORKER, Replays.of(sink.config, replayName + "3", "replay.on.doubt=skip"));
    assertThat(sink.rows()).containsExactly("1|lost", "2|kept", "3|mended");

    assertThat(
            WORKER.api().validate(SharedCluster.with(replay, "delivery.guarantee=at_least_once")))
        .containsOnlyKeys("delivery.guarantee");
    assertThat(WORKER.api().validate(cluster.sink("replay.on.doubt=write")))
        .containsOnlyKeys("replay.on.doubt");
  }

  @Tag("campaign")
  @Test
  void sumTakesADeadLetterOnceAndKeepsTheLaterLastValue() {
    cluster.database.execute(
        "CREATE TABLE t (id int PRIMARY KEY, amount int, v text CONSTRAINT mended CHECK (v <>"
            + " 'mended'))");
    TOPICS.create(cluster.name, 1);
    Map<String, String> first = cluster.sink("merge.functions=amount:sum");
    WORKER.api().submit(cluster.name, first);
    cluster.send(1, "{'amount':1,'v':'mended'}");
    cluster.send(1, "{'amount':10,'v':'later'}");
    cluster.awaitCommitted(WORKER, 2);
    cluster.database.execute("ALTER TABLE t DROP CONSTRAINT mended");

    Replays.run(WORKER, Replays.of(first, replayName));
    Replays.run(WORKER, Replays.of(first, replayName + "2"));

    assertThat(cluster.database.rows("TABLE t")).containsExactly("1|11|later");
  }

  @Tag("campaign")
  @Test
  void sharedTopicAndFirstConnectorWithNoStoredOffsetsStopTheReplay() {
    SinkUnderTest sink = new SinkUnderTest(cluster, DatabaseKind.POSTGRES, true);
    constrain(sink, "mended", "v <> 'mended'");
    TOPICS.create(cluster.name, 1);
    String other = cluster.name + "-other";
    WORKER.api().submit(other, cluster.sink("name=" + other, "delivery.guarantee=at_least_once"));
    sink.submit();
    send(0, "1=mended");
    Await.until("both dead letters", () -> cluster.deadLetters().size() == 2);
    sink.execute("ALTER TABLE t DROP CONSTRAINT mended");
    Map<String, String> ofOther =
        Replays.of(sink.config, replayName + "2", "replay.connector=" + other);

    assertThat(Replays.failureOf(WORKER, Replays.of(sink.config, replayName)))
        .contains("replay.connector");
    assertThat(Replays.failureOf(WORKER, ofOther)).contains("/connectors/" + other + "/stop");

    WORKER.api().call("PUT", "/connectors/" + other + "/stop", null);
    Await.until("the other connector to stop", () -> WORKER.api().taskStates(other).isEmpty());
    WORKER.api().restartTasks(replayName + "2");
    Await.until("the row", () -> sink.rows().equals(List.of("1|mended")));
  }

  @Tag("campaign")
  @ParameterizedTest
  @CsvSource({"POSTGRES, true", "POSTGRES, false", "CLICKHOUSE, true", "CLICKHOUSE, false"})
  void replaysThatRunAtOnceWriteWhatOneWould(DatabaseKind kind, boolean upserts) {
    SinkUnderTest sink = new SinkUnderTest(cluster, kind, upserts);
    constrain(sink, "mended", "v NOT LIKE 'mended%'");
    constrain(sink, "bad", "v NOT LIKE 'bad%'");
    TOPICS.create(cluster.name, 1);
    sink.submit();
    List<String> changes =
        IntStream.range(10, 34)
            .mapToObj(i -> i % 3 + (i % 7 == 0 ? "=bad " : "=mended ") + i)
            .toList();
    send(0, changes.toArray(String[]::new));
    sink.execute("ALTER TABLE t DROP CONSTRAINT mended");
    List<Map<String, String>> replays =
        List.of(Replays.of(sink.config, replayName), Replays.of(sink.config, replayName + "2"));

    // Neither can start before both are running, and the bad records make each write many times.
    String copies = cluster.name + "-copies";
    TOPICS.create(copies, 1);
    for (Map<String, String> replay : replays) {
      replay.put("topics", copies);
      WORKER.api().submit(replay.get("name"), replay);
      Await.until(
          "the replay to run",
          () -> WORKER.api().taskStates(replay.get("name")).contains("RUNNING"));
    }
    TOPICS.readBytes(cluster.deadLetterTopic()).forEach(letter -> send(copies, letter));
    replays.forEach(replay -> Replays.awaitDone(WORKER, replay));

    assertThat(sink.rows())
        .containsExactlyInAnyOrderElementsOf(
            upserts
                ? List.of("0|mended 33", "1|mended 31", "2|mended 32")
                : changes.stream()
                    .filter(each -> each.contains("mended"))
                    .map(each -> each.replace('=', '|'))
                    .toList());
  }

  @ParameterizedTest
  @EnumSource
  void recordIsListedUntilItHasLeftBothTopicsAndACopyThenStopsTheReplay(DatabaseKind kind) {
    SinkUnderTest sink = new SinkUnderTest(cluster, kind, false);
    constrain(sink, "mended", "v != 'mended'");
    constrain(sink, "bad", "v != 'bad'");
    TOPICS.create(cluster.name, 1);
    sink.submit();
    send(0, "0=mended", "1=mended", "2=mended", "3=bad");
    sink.execute("ALTER TABLE t DROP CONSTRAINT mended");
    Map<String, String> replay = Replays.of(sink.config, replayName);
    Replays.run(WORKER, replay);
    List<ConsumerRecord<byte[], byte[]>> letters = TOPICS.readBytes(cluster.deadLetterTopic());

    TOPICS.deleteBefore(cluster.name, 0, 4);
    TOPICS.deleteBefore(cluster.deadLetterTopic(), 0, 1);
    sink.execute("ALTER TABLE t DROP CONSTRAINT bad");
    Replays.run(WORKER, Replays.of(sink.config, replayName + "2"));

    assertThat(sink.query("SELECT state FROM tenon_versions WHERE state LIKE '%@%' ORDER BY state"))
        .containsExactly(cluster.name + "-0@1", cluster.name + "-0@2", cluster.name + "-0@3");
    if (kind == DatabaseKind.CLICKHOUSE) {
      assertThat(
              sink.query("SELECT uniqExact(topic) FROM tenon_intents WHERE connector = '(replay)'"))
          .containsExactly("3");
    }
    sendAgain(letters.get(0));
    TOPICS.flush();
    Await.until("the copy to stop the replay", () -> WORKER.api().failure(replayName).isPresent());
    assertThat(WORKER.api().failure(replayName).orElseThrow())
        .contains("-0@0: it may have been replayed already", "replay.on.doubt=skip");
    assertThat(sink.ids()).containsExactly(0, 1, 2, 3);
  }

  /**
   * Sends each {@code key=v}, or a tombstone for {@code key=}, and returns the topic's new size.
   */
  private int send(int before, String... changes) {
    for (String change : changes) {
      String[] parts = change.split("=", 2);
      cluster.send(
          Integer.parseInt(parts[0]),
          parts[1].isEmpty() ? null : "{'id':" + parts[0] + ",'v':'" + parts[1] + "'}");
    }
    cluster.awaitCommitted(WORKER, before + changes.length);
    return before + changes.length;
  }

  /** Repeats a dead letter, as a crash of its connector would. */
  private void sendAgain(ConsumerRecord<byte[], byte[]> letter) {
    send(letter.topic(), letter);
  }

  private static void send(String topic, ConsumerRecord<byte[], byte[]> letter) {
    TOPICS.sendBytes(
        new ProducerRecord<>(
            topic, null, letter.timestamp(), letter.key(), letter.value(), letter.headers()));
  }

  private long waitingSessions() {
    return cluster.database.number(
        "SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname ="
            + " current_database()");
  }

  private static void constrain(SinkUnderTest sink, String name, String check) {
    sink.execute("ALTER TABLE t ADD CONSTRAINT " + name + " CHECK (" + check + ")");
  }
}
