package io.tenon.connect.it.converter;

import static io.tenon.connect.it.fixture.SharedCluster.STACK;
import static io.tenon.connect.it.fixture.SharedCluster.TOPICS;
import static io.tenon.connect.it.fixture.SharedCluster.WORKER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.it.fixture.ExampleSubmissions;
import io.tenon.connect.it.fixture.SharedCluster;
import io.tenon.connect.it.fixture.SubmitsExamples;
import io.tenon.connect.localstack.kafka.ConnectWorker;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.kafka.RegistryGateway;
import io.tenon.connect.localstack.kafka.WorkerOptions;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.Downloads;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each converter from an archive, on a real worker. */
class ConvertersIT {
  private static final String KAFKA = "io.tenon.connect.converters.KafkaFormatConverter";
  private static final String JSON = "io.tenon.connect.converters.JsonFormatConverter";

  @RegisterExtension final SharedCluster cluster = new SharedCluster();

  @Test
  @SubmitsExamples("ksqldb-table.json")
  void exampleTakesABareKeyAndTypedJsonToATable() throws IOException {
    TOPICS.create(cluster.name, 1);
    ExampleSubmissions.submit(WORKER, cluster.name, cluster.example("ksqldb-table.json"));

    send(
        hex("0000000000000001"),
        utf8("{'PRICE':'19.9','CHANGED_AT':'2024-03-01T12:00:00+02:00','TAGS':['a']}"));
    send(hex("0000000000000002"), utf8("{'price':1}"));
    send(hex("0000000000000002"), null);
    send(hex("00000003"), utf8("{'price':1}"));
    send(hex("0000000000000004"), utf8("{'price':1.001}"));
    send(hex("0000000000000005"), utf8("{'changed_at':'Fri, 1 Mar 2024 10:00:00 GMT'}"));
    cluster.awaitCommitted(WORKER, 6);

    assertThat(cluster.database.rows("SELECT id, price, changed_at, tags FROM t ORDER BY id"))
        .containsExactly("1|19.90|2024-03-01 10:00:00|{a}", "5|null|2024-03-01 10:00:00|null");
    assertThat(problems())
        .satisfiesExactly(
            problem -> assertThat(problem).contains("Reading a key", "BIGINT takes 8 bytes"),
            problem -> assertThat(problem).contains("Reading a value", "$.price"));
  }

  @Test
  void textKeyAndSchemalessJsonLoseNoDigit() {
    cluster.database.execute(
        "CREATE TABLE t (sku text PRIMARY KEY, big numeric, fine numeric, doc jsonb)");
    start(cluster.sink("key.converter=" + KAFKA, "value.converter=" + JSON));

    send(
        utf8("ä-1"),
        utf8(
            "{'big':123456789012345678901234567890,'fine':0.12345678901234567890123,'doc':{'n':1e-30}}"));
    cluster.awaitCommitted(WORKER, 1);

    assertThat(cluster.database.rows("SELECT sku, big, fine, (doc->'n')::numeric = 1e-30 FROM t"))
        .containsExactly("ä-1|123456789012345678901234567890|0.12345678901234567890123|t");
  }

  @Test
  void avroOfAnotherProducerReachesATableAndEvolvesIt() {
    String fields =
        """
        {"name":"at","type":{"type":"long","logicalType":"timestamp-micros"}},
        {"name":"next","type":["null","Event"]},
        {"name":"any","type":["null","int","string"]}\
        """;
    String key = id("-key", "\"long\"");
    String first =
        id("-value", "{\"type\":\"record\",\"name\":\"Event\",\"fields\":[" + fields + "]}");
    String second =
        id(
            "-value",
            "{\"type\":\"record\",\"name\":\"Event\",\"fields\":["
                + fields
                + ",{\"name\":\"added\",\"type\":\"int\"}]}");
    Map<String, String> sink =
        cluster.sink(
            "auto.create=true",
            "auto.evolve=true",
            "key.converter.schema=id BIGINT",
            "key.converter.wrap.single.value=false");
    sink.putAll(SharedCluster.avro());
    start(sink);

    send(hex(key + "02"), hex(first + "02" + "02040000" + "0206"));
    send(hex(key + "04"), hex("007fffffff00"));
    ProducerRecord<byte[], byte[]> headed =
        new ProducerRecord<>(cluster.name, hex(key + "06"), hex("0000000a"));
    headed.headers().add("__value_schema_id", hex(second));
    TOPICS.sendBytes(headed);
    cluster.awaitCommitted(WORKER, 3);

    assertThat(
            cluster.database.rows(
                "SELECT id, at, next->>'at', \"any\"->>'int', added FROM t ORDER BY id"))
        .containsExactly(
            "1|1970-01-01 00:00:00.000001+00|1970-01-01T00:00:00.000002Z|3|null",
            "3|1970-01-01 00:00:00+00|null|null|5");
    assertThat(problems()).singleElement().asString().contains("no schema of id 2147483647");
  }

  @Test
  void protobufOfAnotherProducerReachesATableAcrossARestart() {
    String schema =
        """
        syntax = "proto3"; import "google/protobuf/timestamp.proto"; import "google/protobuf/duration.proto";
        message Event {
          uint64 id = 1; google.protobuf.Timestamp at = 2; Event next = 3; optional string note = 4;
          google.protobuf.Duration took = 5; %s
        }
        """;
    String first = protobufId(schema.formatted(""));
    String second = protobufId(schema.formatted("repeated int32 added = 6;"));
    Map<String, String> sink =
        cluster.sink(
            "auto.create=true",
            "auto.evolve=true",
            "key.converter=" + KAFKA,
            "key.converter.schema=k INT");
    sink.put("value.converter", "io.tenon.connect.converters.ProtobufFormatConverter");
    sink.put("value.converter.schema.registry.url", STACK.registry().url());
    start(sink);

    send(
        hex("00000001"),
        hex(first + "08ffffffffffffffffff01" + "120310e807" + "1a020807" + "2a02085a"));
    send(hex("00000002"), hex(first + "0a05"));
    cluster.awaitCommitted(WORKER, 2);
    WORKER.api().restartTasks(cluster.name);
    send(hex("00000003"), hex(second + "2200" + "32020102"));
    cluster.awaitCommitted(WORKER, 3);

    assertThat(
            cluster.database.rows(
                "SELECT id, at, next->>'id', note, took, added FROM t ORDER BY k"))
        .containsExactly(
            "18446744073709551615|1970-01-01 00:00:00.000001+00|7|null|00:01:30|null",
            "0|null|null||null|{1,2}");
    assertThat(problems()).singleElement().asString().contains("$.id", "another type");
  }

  /** The hex of the prefix of a file's first message. */
  private String protobufId(String schema) {
    int id =
        STACK
            .registry()
            .call(
                "POST",
                "/subjects/" + cluster.name + "-value/versions",
                Map.of("schemaType", "PROTOBUF", "schema", schema))
            .get("id")
            .asInt();
    return "00" + HexFormat.of().toHexDigits(id) + "00";
  }

  @Test
  void jsonSchemaOfAnotherProducerCreatesATableAcrossARestart() {
    String schema =
        """
        {"$schema":"http://json-schema.org/draft-07/schema#","type":"object","required":["n"],"properties":{
          "n":{"type":"integer"},"at":{"type":"string","format":"date-time"},"day":{"type":"string","format":"date"},
          "opens":{"type":"string","format":"time"},"took":{"type":"string","format":"duration"},
          "ref":{"type":["string","null"],"format":"uuid"},"any":{"type":["integer","string"]},"next":{"$ref":"#"}}}
        """;
    int id =
        STACK
            .registry()
            .call(
                "POST",
                "/subjects/" + cluster.name + "-value/versions",
                Map.of("schemaType", "JSON", "schema", schema))
            .get("id")
            .asInt();
    Function<String, byte[]> framed =
        json -> hex("00" + HexFormat.of().toHexDigits(id) + HexFormat.of().formatHex(utf8(json)));
    start(
        cluster.sink(
            "auto.create=true",
            "auto.evolve=true",
            "key.converter=" + KAFKA,
            "key.converter.schema=k INT",
            "value.converter=" + JSON,
            "value.converter.schema.registry.url=" + STACK.registry().url()));
    send(
        hex("00000001"),
        framed.apply(
            "{'n':1,'at':'2023-04-05T08:07:08.123456+02:00','day':'2023-04-05','opens':'09:30:00+02:00','took':'P1DT2H',"
                + "'ref':'00000000-0000-0000-0000-000000000001','any':7,'next':{'n':2}}"));
    send(hex("00000002"), framed.apply("{'at':null}"));
    cluster.awaitCommitted(WORKER, 2);
    WORKER.api().restartTasks(cluster.name);
    send(hex("00000003"), framed.apply("{'n':18446744073709551615,'any':'x','unlisted':true}"));
    cluster.awaitCommitted(WORKER, 3);

    assertThat(
            cluster.database.rows(
                "SELECT n, at, day, opens, took, pg_typeof(ref), \"any\", next->>'n', unlisted FROM"
                    + " t ORDER BY k"))
        .containsExactly(
            "1|2023-04-05 06:07:08.123456+00|2023-04-05|09:30:00+02|1 day 02:00:00|uuid|7|2|null",
            "18446744073709551615|null|null|null|null|uuid|\"x\"|null|t");
    assertThat(problems()).singleElement().asString().contains("$.n", "required");
  }

  @Test
  void declaredTimesKeepAllTheirDigits() {
    start(
        cluster.sink(
            "auto.create=true",
            "db.timezone=Asia/Tokyo",
            "key.converter=io.tenon.connect.converters.DelimitedFormatConverter",
            "key.converter.schema=id INT, since TIMESTAMP",
            "key.converter.delimiter=TAB",
            "value.converter=" + JSON,
            "value.converter.schema=at TIMESTAMP, opens TIME"));
    send(utf8("1\t2023-01-01 00:00:00"), utf8("{'at':'2023-04-05T06:07:08.123Z','opens':'09:30'}"));
    send(
        utf8("2\t2023-01-01 00:00:00.000001\r\n"),
        utf8("{'at':'2023-04-05T06:07:08.123456Z','opens':'24:00'}"));
    send(utf8("3\t2023-01-01 00:00:00"), utf8("{'at':1680674828123,'opens':'09:30:00.000001'}"));
    cluster.awaitCommitted(WORKER, 3);

    assertThat(cluster.database.rows("SELECT since, at, opens FROM t ORDER BY id"))
        .containsExactly(
            "2023-01-01 09:00:00|2023-04-05 15:07:08.123|09:30:00",
            "2023-01-01 09:00:00.000001|2023-04-05 15:07:08.123456|24:00:00",
            "2023-01-01 09:00:00|2023-04-05 15:07:08.123|09:30:00.000001");
  }

  @Test
  void mistakeInASchemaShowsAtSubmission() {
    Map<String, String> problems =
        WORKER
            .api()
            .validate(
                cluster.sink(
                    "key.converter=" + KAFKA,
                    "key.converter.schema=a INT, b INT",
                    "value.converter=" + JSON,
                    "value.converter.schema=id BIGNT"));

    assertThat(problems.get("key.converter.schema")).contains("holds a single field");
    assertThat(problems.get("value.converter.schema")).contains("at position 4");
  }

  @Test
  @SubmitsExamples("debezium-avro.json")
  void slimArchiveWritesForAnotherConnectorAndAnOutageLosesNothing() throws IOException {
    cluster.database.execute(
        "CREATE TABLE notes (id bigint PRIMARY KEY, note text); INSERT INTO notes VALUES (1,"
            + " 'first')");
    String topic = cluster.name + ".public.notes";
    TOPICS.create(topic, 1);
    ConnectWorker worker =
        STACK.startWorker(
            WorkerOptions.quick(
                "slim", List.of(PluginArchive.converters(), Downloads.debeziumPostgresSource())));
    try (RegistryGateway gateway = new RegistryGateway(STACK.registry())) {
      gateway.stopListening();
      Map<String, String> source = cluster.asWritten("debezium-avro.json");
      source.putAll(
          cluster.debezium(
              "notes",
              "errors.tolerance=all",
              "value.converter.schema.registry.url=" + gateway.url(),
              "value.converter.retry.timeout.ms=300"));
      ExampleSubmissions.submit(worker, cluster.name, source);
      assertThat(cluster.awaitFailure(worker)).contains(gateway.url());

      gateway.listen();
      cluster.restart(worker);

      Await.until("the note", () -> !TOPICS.readBytes(topic).isEmpty());
      ConsumerRecord<byte[], byte[]> record = TOPICS.readBytes(topic).get(0);
      assertThat(record.key()).isEqualTo(hex("0000000000000001"));
      assertThat(record.value()).endsWith(hex("02020a6669727374")).hasSize(5 + 8);
    } finally {
      worker.kill();
    }
  }

  private void start(Map<String, String> sink) {
    TOPICS.create(cluster.name, 1);
    WORKER.api().submit(cluster.name, sink);
  }

  private void send(byte[] key, byte[] value) {
    TOPICS.sendBytes(new ProducerRecord<>(cluster.name, key, value));
  }

  /** Registers a schema, and returns the wire-format prefix of its messages in hex. */
  private String id(String side, String schema) {
    return "00"
        + HexFormat.of().toHexDigits(STACK.registry().register(cluster.name + side, schema));
  }

  private List<String> problems() {
    return cluster.deadLetters().stream()
        .map(record -> SharedCluster.header(record, "exception.message"))
        .toList();
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits);
  }

  private static byte[] utf8(String text) {
    return text.replace('\'', '"').getBytes(UTF_8);
  }
}
