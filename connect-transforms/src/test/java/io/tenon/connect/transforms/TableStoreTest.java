package io.tenon.connect.transforms;

import static io.tenon.connect.transforms.Servers.Kafka.BROKER;
import static io.tenon.connect.transforms.Servers.Kafka.TOPICS;
import static io.tenon.connect.transforms.Tables.awaitJoin;
import static io.tenon.connect.transforms.Tables.join;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tenon.connect.localstack.fixture.CapturedLog;
import io.tenon.connect.localstack.process.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.rocksdb.RocksDB;

/** When a store on disk is gone on from, and when it is rebuilt. */
class TableStoreTest {
  private static final byte[] CHECKPOINT = {'c'};

  @RegisterExtension final Tables table = new Tables();
  @TempDir Path folder;

  @Test
  void storeResumesFromItsCheckpoint() throws Exception {
    fill();
    // Only the store has this row, so a load from the topic would lose it.
    tamper(store -> store.put("rk9\0".getBytes(UTF_8), store.get("rk1\0".getBytes(UTF_8))));
    table.put(1, null);
    table.put(3, "{'name':'c'}");

    assertThat(names(9, 1, 2, 3)).containsExactly("'a'", "null", "'b'", "'c'");
    assertThat(table.metric("rebuilds")).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {".sst", "MANIFEST", "CURRENT"})
  void damagedStoreIsRebuilt(String file) throws Exception {
    fill();
    tamper(RocksDB::compactRange);
    try (Stream<Path> files = Files.list(store())) {
      for (Path damaged :
          files.filter(path -> path.getFileName().toString().contains(file)).toList()) {
        byte[] bytes = Files.readAllBytes(damaged);
        bytes[10] ^= 0x55;
        Files.write(damaged, bytes);
      }
    }

    assertRebuilt("'a'", "'b'");
  }

  @Test
  void storeOfAnotherFormatVersionIsRebuilt() throws Exception {
    fill();
    tamper(store -> store.put(CHECKPOINT, "{\"format\":3,\"novel\":true}".getBytes(UTF_8)));

    assertRebuilt("'a'", "'b'");
  }

  @Test
  void storeOfARecreatedTopicIsRebuiltAtTheStartAndWhileItRuns() {
    fill();
    recreate("{'name':'x'}");
    assertRebuilt("null", "'x'");

    recreate("{'name':'y'}");

    awaitJoin(open(), "{'id':2}", "{'id':2,'name':'y'}");
  }

  @Test
  void storeThatWasAwayForLongerThanTombstonesLastIsRebuilt() {
    fill("delete.retention.ms=300");
    Await.pause(Duration.ofMillis(400));

    assertRebuilt("'a'", "'b'");
  }

  @Test
  void topicThatHasDeletedRowsFailsALoadUnlessTheyAreGivenUp() {
    TOPICS.create(table.topic, 1);
    table.put(1, "{'name':'a'}");
    assertThat(names(1)).containsExactly("'a'");
    table.closeAll();
    TOPICS.deleteBefore(table.topic, 0, 1);
    assertThat(names(1)).as("the store still has the row").containsExactly("'a'");
    table.closeAll();
    table.put(1, null);
    table.put(2, "{'name':'b'}");
    TOPICS.flush();
    TOPICS.deleteBefore(table.topic, 0, 2);

    assertThatThrownBy(() -> names(1))
        .hasMessageContainingAll("before " + table.topic + "-0@2", "on.expired.rows=ignore");
    assertThatThrownBy(() -> table.lookup().check()).hasMessageContaining("cleanup.policy=compact");
    table.closeAll();
    TopicLookup<SinkRecord> lenient =
        table.lookup("store=rocksdb", "store.dir=" + folder, "on.expired.rows=ignore");
    lenient.check();
    assertThat(join(lenient, "{'id':1}")).isEqualTo("{'id':1,'name':null}");
    assertThat(table.metric("rebuilds")).isEqualTo(1);
  }

  /** The row is older than the tombstone, and is read only after a restart. */
  @Test
  void tombstoneOutlastsARestartUntilTheOtherPartitionsHaveBeenRead() throws Exception {
    table.create(2);
    TOPICS.send(new ProducerRecord<>(table.topic, 1, 2000L, "1", (String) null));
    TOPICS.send(new ProducerRecord<>(table.topic, 1, 2000L, "2", "{\"name\":\"b\"}"));
    try (KafkaProducer<String, String> slow = TOPICS.transaction()) {
      slow.send(new ProducerRecord<>(table.topic, 0, 1000L, "1", "{\"name\":\"old\"}")).get();
      TopicLookup<SinkRecord> first = open();
      Thread waiting = new Thread(() -> catchThrowable(() -> join(first, "{'id':1}")));
      waiting.start();
      Await.until("one partition", () -> !table.beans().isEmpty() && table.metric("rows") == 1);
      waiting.interrupt();
      waiting.join();
      table.closeAll();
      slow.commitTransaction();
    }

    assertThat(names(1, 2)).containsExactly("null", "'b'");
  }

  @Test
  void brokerOutageLeavesTheStoreOpenAndALogThatLostRecordsRebuildsIt() throws Exception {
    fill();
    TopicLookup<SinkRecord> lookup = open();
    assertThat(join(lookup, "{'id':1}")).contains("'a'");
    // RocksDB starts a new manifest each time that it is opened.
    String manifest = Files.readString(store().resolve("CURRENT"));

    try (CapturedLog log = new CapturedLog()) {
      BROKER.kill();
      log.await("is waiting");
      BROKER.start();
    }
    table.put(1, "{'name':'later'}");

    awaitJoin(lookup, "{'id':1}", "{'id':1,'name':'later'}");
    assertThat(store().resolve("CURRENT")).hasContent(manifest);
    assertThat(table.metric("rebuilds")).isZero();

    // As if the last record had been one of the former epoch, which the broker has lost.
    table.closeAll();
    tamper(
        store -> {
          String checkpoint = new String(store.get(CHECKPOINT), UTF_8);
          String older = checkpoint.replaceAll("\"leaderEpoch\":\\d+", "\"leaderEpoch\":0");
          store.put(CHECKPOINT, older.getBytes(UTF_8));
        });
    assertRebuilt("'later'", "'b'");
  }

  /**
   * Each line of a fixture is a key in hex, and its value in hex or as JSON. Row 1 was old from
   * 5000, and gold from 5500.
   */
  @ParameterizedTest
  @CsvSource({"rows,1,0,key", "history,1,1000,name", "rows,2,0,key"})
  void storeOfEachFormatOpens(String fixture, int format, long history, String column)
      throws Exception {
    table.create(1, "min.compaction.lag.ms=1000");
    String[] settings = {
      "store=rocksdb",
      "store.dir=" + folder,
      "history.retention.ms=" + history,
      "on=id=" + column,
      "select=tier"
    };
    String record = column.equals("key") ? "{'id':1}" : "{'id':'a'}";
    assertThat(join(table.lookup(settings), record)).contains("'tier':null");
    table.closeAll();
    Path file =
        Path.of(
            "src/test/resources/io/tenon/connect/transforms",
            "store-" + fixture + "-format-" + format + ".txt");
    tamper(
        store -> {
          // The fixture's topic is long gone, so its checkpoint takes this one's id, offsets and
          // time.
          ObjectNode own =
              ((ObjectNode) new ObjectMapper().readTree(store.get(CHECKPOINT)))
                  .retain("topicId", "offsets", "completeAt");
          if (format > 1) {
            own.putObject("lastRead");
          }
          for (String line : Files.readAllLines(file)) {
            String[] parts = line.split(" ", 2);
            store.put(
                HexFormat.of().parseHex(parts[0]),
                parts[1].matches("\\p{XDigit}*")
                    ? HexFormat.of().parseHex(parts[1])
                    : parts[1].getBytes(UTF_8));
          }
          store.put(
              CHECKPOINT,
              ((ObjectNode) new ObjectMapper().readTree(store.get(CHECKPOINT)))
                  .setAll(own)
                  .toString()
                  .getBytes(UTF_8));
        });

    TopicLookup<SinkRecord> lookup = table.lookup(settings);
    assertThat(join(lookup, record)).contains("'tier':'gold'");
    assertThat(Tables.joinAt(lookup, 5_200L, record)).contains(history == 0 ? "'gold'" : "'old'");
    assertThat(table.metric("rebuilds")).isZero();
  }

  @Test
  void storeOfFormat1IsRebuiltIfItsKeysHoldObjects() throws Exception {
    table.create(1);
    table.put(1, "{'at':{'x':1,'y':2},'tier':'gold'}");
    String[] settings = {"store=rocksdb", "store.dir=" + folder, "on=at=at", "select=tier"};
    String record = "{'at':{'y':2.0,'x':'1'}}";
    assertThat(join(table.lookup(settings), record)).contains("'tier':'gold'");
    table.closeAll();
    tamper(
        store -> {
          ObjectNode checkpoint = (ObjectNode) new ObjectMapper().readTree(store.get(CHECKPOINT));
          store.put(CHECKPOINT, checkpoint.put("format", 1).toString().getBytes(UTF_8));
        });

    assertThat(join(table.lookup(settings), record)).contains("'tier':'gold'");
    assertThat(table.metric("rebuilds")).isEqualTo(1);
  }

  private interface Tampering {
    void apply(RocksDB store) throws Exception;
  }

  private void tamper(Tampering change) throws Exception {
    try (RocksDB store = RocksDB.open(store().toString())) {
      change.apply(store);
    }
  }

  private Path store() throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(Files::isDirectory).findFirst().orElseThrow();
    }
  }

  private void fill(String... settings) {
    table.create(1, settings);
    table.put(1, "{'name':'a'}");
    table.put(2, "{'name':'b'}");
    assertThat(names(1, 2)).containsExactly("'a'", "'b'");
    table.closeAll();
  }

  private void recreate(String row) {
    TOPICS.delete(table.topic);
    table.create(1);
    IntStream.range(0, 3).forEach(n -> table.put(2, row));
  }

  private void assertRebuilt(String first, String second) {
    assertThat(names(1, 2)).containsExactly(first, second);
    assertThat(table.metric("rebuilds")).isEqualTo(1);
  }

  private TopicLookup<SinkRecord> open() {
    return table.lookup("store=rocksdb", "store.dir=" + folder);
  }

  private List<String> names(int... ids) {
    TopicLookup<SinkRecord> lookup = open();
    return IntStream.of(ids)
        .mapToObj(id -> join(lookup, "{'id':" + id + "}").replaceAll(".*:|}", ""))
        .toList();
  }
}
