package io.tenon.connect.transforms;

import static io.tenon.connect.transforms.Servers.Kafka.TOPICS;
import static io.tenon.connect.transforms.Tables.awaitJoin;
import static io.tenon.connect.transforms.Tables.join;
import static io.tenon.connect.transforms.Tables.joinAt;
import static io.tenon.connect.transforms.Tables.with;
import static io.tenon.connect.transforms.Transforms.struct;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.converters.AvroFormatConverter;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.TaskFailure;
import io.tenon.connect.localstack.fixture.Data;
import io.tenon.connect.localstack.process.Await;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a record is joined to, on a real broker. */
class TopicLookupTest {
  @RegisterExtension final Tables table = new Tables();
  @TempDir Path folder;

  @Test
  void markerInTheTableFailsTheTaskAndDeadLettersNoRecord() {
    table.create(1);
    table.put(1, "{'op':'u','after':{'bio':'__debezium_unavailable_value','n':2}}");

    assertThat(join(table.lookup("select=n"), "{'id':1}")).isEqualTo("{'id':1,'n':2}");
    assertThatThrownBy(() -> join(table.lookup(), "{'id':1}"))
        .isInstanceOf(TaskFailure.class)
        .hasMessageContaining("REPLICA IDENTITY FULL");
  }

  @Test
  void rowInKafkasEnvelopeIsJoinedByItsPayload() {
    table.create(1);
    table.put(1, FormatsTest.ENVELOPE);

    assertThat(join(table.lookup(), "{'id':1}")).isEqualTo("{'id':1,'total':5}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "shop STRUCT<id INT, till INT>"})
  void nestedFieldOfTheKeyIsJoinedOnAndItsRowsStayApart(String schema) {
    table.create(1);
    table.put("{\"shop\":{\"id\":1,\"till\":1}}", "{'n':10,'at':{'city':'Oslo'}}");
    table.put("{\"shop\":{\"id\":1,\"till\":2}}", "{'n':20,'at':null}");
    table.put("{\"shop\":{\"id\":2,\"till\":1}}", "{'n':30,'at':{'city':'Rome'}}");
    table.put("{\"shop\":{\"id\":2,\"till\":1}}", null);
    Function<String, TopicLookup<SinkRecord>> on =
        path ->
            table.lookup(
                "key.format=JSON",
                "key.format.schema=" + schema,
                "on=id=" + path,
                "select=n",
                "into=rows",
                "multiple.matches=array");

    for (String path : List.of("shop.id", "key.SHOP.id", "`shop`.`id`")) {
      assertThat(join(on.apply(path), "{'id':1}")).isEqualTo("{'id':1,'rows':[{'n':10},{'n':20}]}");
    }
    assertThat(join(on.apply("shop.id"), "{'id':2}")).doesNotContain("30");
    assertThat(join(on.apply("at.city"), "{'id':'Oslo'}")).contains("[{'n':10}]");
    assertThatThrownBy(() -> join(on.apply("shop.ib"), "{'id':1}")).hasMessageContaining("shop.ib");
  }

  @Test
  void keyThatIsNotReadStillReplacesItsRow() {
    table.create(1);
    table.put("a", "7,old");
    table.put("b", "8,other");
    table.put("a", "7,new");

    assertThat(
            join(
                table.lookup(
                    "key.format=NONE",
                    "value.format=DELIMITED",
                    "value.format.schema=code INT, name STRING",
                    "on=id=code"),
                "{'id':7}"))
        .isEqualTo("{'id':7,'name':'new'}");
  }

  @Test
  void timesOfEitherPrecisionAreJoinedWhole() {
    table.create(1);
    table.put(1, "{'at':'2023-04-05T06:07:08.123456Z'}");
    table.put(2, "{'at':'2023-04-05T06:07:09Z'}");
    var lookup = table.lookup("value.format.schema=at TIMESTAMP");

    assertThat(join(lookup, "{'id':1}")).contains("06:07:08.123456Z");
    assertThat(join(lookup, "{'id':2}")).contains("06:07:09Z");
  }

  @Test
  void numberMeetsAColumnOfTimesOnlyInAUnitBeyondDoubt() {
    table.create(1);
    table.put(1, "{'since':1709287200000,'rate':2}");
    String schema = "value.format.schema=since TIMESTAMP, rate INT";
    String seconds = "{'at':1709287200}";

    assertThatThrownBy(() -> join(table.lookup("on=at=since", "select=rate", schema), seconds))
        .hasMessageContaining("epoch.unit=since:seconds");
    assertThat(
            join(
                table.lookup("on=at=since", "select=rate", schema, "epoch.unit=since:seconds"),
                seconds))
        .contains("'rate':2");
  }

  @Test
  void keyOfAnyFormIsReadFromAUnionAndFromAnEventWithNoSchema() {
    table.create(1);
    table.put(1, "{'place':{'x':1},'rate':2}");
    Struct union = Data.union("int:int32 string:string", "{'int':1}");
    Struct row =
        new Struct(SchemaBuilder.struct().field("id", union.schema()).build()).put("id", union);

    assertThat(
            join(
                table.lookup("on=place=place", "select=rate"),
                "{'op':'c','after':{'place':{'x':1}}}"))
        .contains("'rate':2");
    assertThat(
            Transforms.value(
                table
                    .lookup("select=rate", "value.format.schema=rate INT")
                    .apply(Transforms.record(null, Data.of(row)))))
        .contains("'rate':2");
  }

  @Test
  void columnOfBothKeyAndValueIsJoinedByTheKeysType() {
    table.create(1);
    table.put("007", "{'id':7,'name':'a'}");

    assertThat(
            join(
                table.lookup(
                    "on=c=id",
                    "key.format.schema=id STRING",
                    "value.format.schema=id INT, name STRING"),
                "{'c':'007'}"))
        .contains("'a'");
  }

  @Test
  void rowThatIsJustBehindItsRecordIsWaitedFor() {
    table.create(1);
    TopicLookup<SinkRecord> lookup = table.lookup("lookup.miss.retry.timeout.ms=2000");
    assertThat(joinAt(lookup, 1L, "{'id':7}")).isEqualTo("{'id':7}");
    Await.onceCallerWaits(() -> table.put(7, "{'total':5}"));

    assertThat(join(lookup, "{'id':7}")).isEqualTo("{'id':7,'total':5}");
    long start = System.nanoTime();
    assertThat(join(lookup, "{'id':8}")).isEqualTo("{'id':8,'total':null}");
    assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThan(Duration.ofMillis(1900));
  }

  @Test
  void avroKeyMatchesByValueAndRowsOfOlderSchemasAreFittedToTheLatest() {
    table.create(1);
    String registry = Servers.STACK.registry().url();
    putAvro(1, "s1", struct("n INT", "{'n':1}"));
    putAvro(
        2,
        "s2",
        struct(
            "n BIGINT, place STRUCT<city STRING>, opened DATE",
            "{'n':2,'place':{'city':'Oslo'},'opened':'2024-03-01'}"));
    TopicLookup<SinkRecord> lookup =
        table.lookup(
            "on=store=key",
            "key.format=AVRO",
            "key.format.schema.registry.url=" + registry,
            "value.format=avro",
            "value.format.schema.registry.url=" + registry);

    assertThat(join(lookup, struct("store STRING", "{'store':'s1'}")))
        .isEqualTo("{'store':'s1','n':1,'place':null,'opened':null}");
    assertThat(Data.json(lookup.apply(Transforms.record(null, "{'store':'s2'}"))))
        .isEqualTo("{'store':'s2','n':2,'place':{'city':'Oslo'},'opened':'2024-03-01'}");
  }

  @Test
  void keysCompareByValue() {
    table.create(1);
    TOPICS.sendBytes(
        new ProducerRecord<>(
            table.topic,
            ByteBuffer.allocate(8).putLong(42).array(),
            Transforms.bytes("{'name':'a'}")));
    TopicLookup<SinkRecord> lookup =
        table.lookup(
            "on=id=ID",
            "key.format.schema=id BIGINT",
            "value.format.schema=name STRING",
            "join.type=inner");

    for (Object row :
        List.of(
            "{'id':42}",
            "{'id':42.0}",
            "{'id':' 042'}",
            struct("id INT", "{'id':42}"),
            struct("id DECIMAL(4,2)", "{'id':42}"))) {
      assertThat(join(lookup, row)).endsWith("'name':'a'}");
    }
    SinkRecord withHeader = Transforms.record(null, "{}");
    withHeader.headers().addBytes("c", Transforms.bytes("42"));
    assertThat(
            Transforms.value(
                table.lookup("on=header.c=id", "key.format.schema=id BIGINT").apply(withHeader)))
        .isEqualTo("{'name':'a'}");
    assertThat(join(lookup, "{'id':42.5}")).isEqualTo("dropped");
    assertThatThrownBy(() -> join(lookup, "{'id':'x'}")).isInstanceOf(BadRecordException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"memory", "rocksdb"})
  void rowsAreFoundByAWholeKeyAPartOfItOrAColumnOfTheValue(String store) {
    table.create(2);
    table.put("{'shop':'a','n':10}", "{'city':'Oslo'}");
    table.put("{'shop':'a','n':9}", "{'city':'Rome'}");
    table.put("{'shop':'b','n':1}", "{'city':'Oslo'}");
    String[] common = {"key.format=JSON", "store=" + store, "store.dir=" + folder};
    TopicLookup<SinkRecord> whole = table.lookup(with(common, "on=n=n, s=shop"));
    TopicLookup<SinkRecord> part =
        table.lookup(with(common, "on=s=shop", "multiple.matches=array", "into=all"));
    TopicLookup<SinkRecord> byCity =
        table.lookup(with(common, "on=c=city", "select=shop AS store"));

    assertThat(join(whole, "{'s':'a','n':'9'}")).isEqualTo("{'s':'a','n':'9','city':'Rome'}");
    assertThat(join(part, "{'s':'a'}"))
        .isEqualTo("{'s':'a','all':[{'n':9,'city':'Rome'},{'n':10,'city':'Oslo'}]}");
    assertThatThrownBy(() -> join(byCity, "{'c':'Oslo'}"))
        .hasMessageContaining("several rows of topic " + table.topic);
    assertThat(
            Transforms.staged(
                TopicLookup.class,
                table.options(with(common, "on=c=city", "select=shop", "multiple.matches=each")),
                Transforms.record(null, "{'c':'Oslo'}")))
        .containsExactlyInAnyOrder(
            "null -> {'c':'Oslo','shop':'a'}", "null -> {'c':'Oslo','shop':'b'}");

    table.put("{'shop':'a','n':9}", null);
    table.put("{'shop':'a','n':10}", "{'city':'Bern'}");
    awaitJoin(byCity, "{'c':'Bern'}", "{'c':'Bern','store':'a'}");
    awaitJoin(byCity, "{'c':'Rome'}", "{'c':'Rome','store':null}");
    assertThat(join(byCity, "{'c':'Oslo'}")).isEqualTo("{'c':'Oslo','store':'b'}");
  }

  @Test
  void debeziumsTopicIsATableAndAChangelogStaysOne() {
    table.create(1);
    table.put("{'id':1}", "{'op':'c','before':null,'after':{'id':1,'name':'Acme'}}");
    table.put("{'id':2}", "{'op':'c','before':null,'after':{'id':2,'name':'Gone'}}");
    table.put("{'id':2}", "{'op':'d','before':{'id':2},'after':null}");
    TopicLookup<SinkRecord> lookup =
        table.lookup(
            "key.format=JSON", "on=customer=id", "join.type=inner", "on.filtered=tombstone");
    SinkRecord tombstone = Transforms.record("5", null);

    assertThat(join(lookup, "{'op':'c','after':{'customer':1}}"))
        .isEqualTo("{'op':'c','after':{'customer':1,'name':'Acme'}}");
    assertThat(join(lookup, "{'customer':2}")).isEqualTo("null");
    assertThat(lookup.apply(tombstone)).isSameAs(tombstone);
  }

  @Test
  void recordThatCannotBeDecodedIsNamedAndFailsTheTaskUnlessItIsSkipped() {
    table.create(1);
    table.put("{'id':1}", "{'name':'stale'}");
    table.put("not json", "{}");
    table.put("{'id':1}", "{");
    table.put("{'id':2}", "{'name':'good'}");

    assertThatThrownBy(() -> join(table.lookup("key.format=JSON", "on=id=id"), "{'id':2}"))
        .isInstanceOf(TaskFailure.class)
        .hasMessageContainingAll(table.topic + "-0@1", "Reading a key", "on.bad.row");
    table.closeAll();
    TopicLookup<SinkRecord> lenient =
        table.lookup("key.format=JSON", "on=id=id", "on.bad.row=skip");
    assertThat(join(lenient, "{'id':1}")).isEqualTo("{'id':1,'name':null}");
    assertThat(table.metric("rows-skipped")).isEqualTo(2);
  }

  @Test
  void misconfigurationsFailTheTaskAndSayWhatToDo() {
    assertThatThrownBy(() -> join(table.lookup(), "{'id':1}"))
        .isInstanceOf(TaskFailure.class)
        .hasMessageContaining("there is no topic");
    table.create(1);
    table.put(1, "{'name':'a'}");

    // The table that failed is still held, and this one must not get it.
    assertThat(join(table.lookup(), "{'id':1}")).contains("'a'");
    Map.of(
            "on=id=code", "has only [key, name]",
            "store.max.bytes=100", "set store=rocksdb",
            "history.retention.ms=60000", "min.compaction.lag.ms",
            "select=name", "value.format.schema")
        .forEach(
            (setting, problem) ->
                assertThatThrownBy(() -> join(table.lookup(setting), struct("id INT", "{'id':1}")))
                    .isInstanceOf(TaskFailure.class)
                    .hasMessageContaining(problem));
    assertThatThrownBy(() -> table.lookup("history.retention.ms=60000").check())
        .hasMessageStartingWith("history.retention.ms: ");
    assertThatThrownBy(() -> table.lookup("value.format.schema=name STRING", "select=nmae").check())
        .hasMessageStartingWith("select: ");
    assertThatThrownBy(() -> table.lookup("consumer.isolation.level=read_uncommitted"))
        .hasMessageStartingWith("consumer.isolation.level: ");
  }

  @ParameterizedTest
  @CsvSource({"memory,key", "rocksdb,key", "memory,code", "rocksdb,code"})
  void recordMeetsTheRowAsItWasAtItsTimestamp(String store, String column) {
    table.create(1, "min.compaction.lag.ms=1000");
    table.putAt(1_000L, "eur", "{'code':'eur','rate':1}");
    table.putAt(5_400L, "eur", "{'code':'eur','rate':4}");
    table.putAt(5_200L, "eur", "{'code':'eur','rate':3}");
    table.putAt(2_000L, "eur", "{'code':'eur','rate':2}");
    table.putAt(5_600L, "eur", null);
    table.putAt(5_800L, "eur", "{'code':'eur','rate':5}");
    table.putAt(1_000L, "usd", "{'code':'usd','rate':9}");
    table.putAt(1_000L, "old", "{'code':'old','rate':0}");
    table.putAt(2_000L, "old", null);
    TopicLookup<SinkRecord> lookup =
        table.lookup(
            "history.retention.ms=1000",
            "on=id=" + column,
            "select=rate",
            "store=" + store,
            "store.dir=" + folder);

    assertThat(
            LongStream.of(1_500, 4_799, 4_800, 5_199, 5_200, 5_500, 5_600, 9_000)
                .mapToObj(time -> joinAt(lookup, time, "{'id':'eur'}").replaceAll(".*:|}", "")))
        .containsExactly("null", "null", "2", "2", "3", "4", "null", "5");
    assertThat(joinAt(lookup, 1_500L, "{'id':'usd'}")).contains("9");
    assertThat(joinAt(lookup, 5_000L, "{'id':'old'}")).contains("null");
    assertThat(table.metric("lookups-before-history")).isEqualTo(2);
    assertThat(table.metric("rows")).as("the versions that a time can still meet").isEqualTo(5);
    assertThatThrownBy(() -> joinAt(lookup, null, "{'id':'eur'}"))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("no timestamp");
  }

  private void putAvro(long timestamp, String key, Struct value) {
    List<byte[]> sides = new ArrayList<>();
    for (boolean isKey : List.of(true, false)) {
      AvroFormatConverter avro = new AvroFormatConverter();
      avro.configure(Map.of("schema.registry.url", Servers.STACK.registry().url()), isKey);
      sides.add(
          avro.fromConnectData(
              table.topic + timestamp,
              isKey ? Schema.STRING_SCHEMA : value.schema(),
              isKey ? key : value));
    }
    TOPICS.sendBytes(
        new ProducerRecord<>(table.topic, null, timestamp, sides.get(0), sides.get(1)));
  }
}
