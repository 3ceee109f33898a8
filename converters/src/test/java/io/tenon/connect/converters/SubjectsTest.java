package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.assertBad;
import static io.tenon.connect.converters.Fixtures.assertFatal;
import static io.tenon.connect.converters.Fixtures.avro;
import static io.tenon.connect.converters.Fixtures.bytes;
import static io.tenon.connect.converters.Fixtures.configured;
import static io.tenon.connect.converters.Fixtures.field;
import static io.tenon.connect.converters.Fixtures.framed;
import static io.tenon.connect.converters.Fixtures.hex;
import static io.tenon.connect.converters.Fixtures.json;
import static io.tenon.connect.converters.Fixtures.readJson;
import static io.tenon.connect.converters.Fixtures.record;
import static io.tenon.connect.converters.Fixtures.registered;
import static io.tenon.connect.converters.Fixtures.registry;
import static io.tenon.connect.converters.Fixtures.struct;
import static io.tenon.connect.converters.Fixtures.text;
import static io.tenon.connect.converters.Fixtures.topic;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tenon.connect.core.time.ManualClock;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.localstack.kafka.RegistryGateway;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How a writer comes by its schema's id, and where a message carries it. */
class SubjectsTest {
  private static final String MANUAL = "auto.register.schemas=false";
  private static final String GUID = "01234567-89ab-cdef-0123-456789abcdef";

  private final String topic = topic();
  private final String subject = topic + "-value";
  private final Struct row = struct("shop." + topic, "id", Schema.INT32_SCHEMA, 1);

  @ParameterizedTest
  @CsvSource({
    "TopicNameStrategy, false, @-value",
    "topicnamestrategy, true, @-key",
    "io.confluent.kafka.serializers.subject.RecordNameStrategy, false, shop.@",
    "io.confluent.kafka.serializers.subject.TopicRecordNameStrategy, true, @-shop.@"
  })
  void strategyNamesTheSubject(String strategy, boolean isKey, String name) {
    Converter converter =
        configured(
            new AvroFormatConverter(),
            isKey,
            "schema.registry.url=" + registry().url(),
            (isKey ? "key" : "value") + ".subject.name.strategy=" + strategy);

    SchemaAndValue read = converter.toConnectData(topic, write(converter));

    assertThat(registry().latest(name.replace("@", topic))).contains("shop." + topic);
    assertThat(read.schema().version()).isEqualTo(1);
  }

  @Test
  void recordStrategyNeedsARecord() {
    assertFatal(
        () ->
            registered("value.subject.name.strategy=RecordNameStrategy")
                .fromConnectData(topic, Schema.INT32_SCHEMA, 1),
        "needs a named record");
  }

  @Test
  void lookupFindsOnlyWhatIsRegistered() {
    assertFatal(() -> write(registered(MANUAL)), subject, "auto.register.schemas");

    byte[] message = write(registered());

    assertThat(write(registered(MANUAL))).isEqualTo(message);
  }

  @Test
  void latestOrFixedSchemaIsWrittenWith() {
    int first = registry().register(subject, record("First", field("id", "'long'")));
    int second =
        registry()
            .register(
                subject,
                record(
                    "Second",
                    field("note", "['null','string'],'default':null"),
                    field("id", "'long'")));

    assertThat(write(registered(MANUAL, "use.latest.version=true")))
        .isEqualTo(framed(second, "0002"));
    assertThat(write(registered(MANUAL, "use.schema.id=" + first))).isEqualTo(framed(first, "02"));
    assertFatal(() -> write(registered(MANUAL, "use.schema.id=999999")), "id 999999");
  }

  @Test
  void latestIsKeptForItsLifetime() {
    Converter keeping = registered(MANUAL, "use.latest.version=true");
    Converter renewing = registered(MANUAL, "use.latest.version=true", "latest.cache.ttl.sec=0");
    int first = registry().register(subject, record("First", field("id", "'int'")));
    Stream.of(keeping, renewing).forEach(this::write);

    int second = registry().register(subject, record("Second", field("id", "'int'")));

    assertThat(write(keeping)).isEqualTo(framed(first, "02"));
    assertThat(write(renewing)).isEqualTo(framed(second, "02"));
  }

  @Test
  void latestIsFetchedAgainWhenItsTtlHasPassed() {
    ManualClock clock = new ManualClock(Instant.EPOCH);
    Converter converter =
        configured(
            new AvroFormatConverter(clock),
            false,
            "schema.registry.url=" + registry().url(),
            MANUAL,
            "use.latest.version=true",
            "latest.cache.ttl.sec=60");
    int first = registry().register(subject, record("First", field("id", "'int'")));
    write(converter);
    int second = registry().register(subject, record("Second", field("id", "'int'")));

    clock.advance(Duration.ofSeconds(59));
    assertThat(write(converter)).isEqualTo(framed(first, "02"));
    clock.advance(Duration.ofSeconds(1));
    assertThat(write(converter)).isEqualTo(framed(second, "02"));
  }

  @Test
  void strictnessComparesSchemasAndOtherwiseValues() {
    int id = registry().register(subject, record("Text", field("id", "'string'")));

    assertFatal(
        () -> write(registered(MANUAL, "use.latest.version=true")),
        "latest.compatibility.strict=false");
    assertThat(
            write(
                registered(MANUAL, "use.latest.version=true", "latest.compatibility.strict=false")))
        .isEqualTo(framed(id, "0231"));
  }

  @Test
  void incompatibleSchemaFailsTheTask() {
    registry().register(subject, "\"string\"");
    registry().call("PUT", "/config/" + subject, Map.of("compatibility", "BACKWARD"));

    assertFatal(() -> write(registered()), "HTTP 409", "compatibility");
  }

  @Test
  void referencesAreFetchedFirstAndOnce() {
    registry().register(topic + "-money", record("Money", field("cents", "'long'")));
    Map<String, Object> money = Map.of("name", "Money", "subject", topic + "-money", "version", 1);
    register(topic + "-item", record("Item", field("price", "'Money'")), money);
    int id =
        register(
            subject,
            record("Bill", field("item", "'Item'"), field("total", "'Money'")),
            Map.of("name", "Item", "subject", topic + "-item", "version", 1),
            money);

    SchemaAndValue read = registered().toConnectData(topic, framed(id, "0204"));

    assertThat(text(read)).isEqualTo("{item={price={cents=1}}, total={cents=2}}");
    assertThat(
            registered(MANUAL, "use.latest.version=true")
                .fromConnectData(topic, read.schema(), read.value()))
        .isEqualTo(framed(id, "0204"));
  }

  /**
   * Apicurio's API has neither soft deletes nor contexts, so the gateway answers as Confluent's.
   */
  @Test
  void referenceIsFetchedFromItsParentsContextEvenIfItIsSoftDeleted() {
    String right = record("Pair", field("a", "'int'"), field("b", "'int'"));
    String twin = record("Pair", field("b", "'int'"), field("a", "'int'"));
    Map<String, String> answers =
        Map.of(
            "/schemas/ids/7?subject=" + subject,
            answer(":.sales:" + subject, record("Top", field("box", "'Box'")), "Box", "box"),
            "/subjects/%3A.sales%3Abox/versions/1?deleted=true",
            answer(":.sales:box", record("Box", field("pair", "'Pair'")), "Pair", "pair"),
            "/subjects/%3A.sales%3Apair/versions/1?deleted=true",
            answer(":.sales:pair", right),
            "/subjects/pair/versions/1?deleted=true",
            answer("pair", twin));
    try (RegistryGateway gateway = new RegistryGateway(registry())) {
      gateway.answer(
          request ->
              answers.containsKey(request.path())
                  ? new RegistryGateway.Reply(200, answers.get(request.path()))
                  : null);

      SchemaAndValue read =
          Fixtures.avro("schema.registry.url=" + gateway.url())
              .toConnectData(topic, framed(7, "0204"));

      assertThat(text(read)).isEqualTo("{box={pair={a=1, b=2}}}");
    }
  }

  @Test
  void schemaOfAnotherTopicsSubjectIsRead() {
    SchemaAndValue read = registered().toConnectData(topic(), write(registered()));

    assertThat(read).isEqualTo(new SchemaAndValue(row.schema(), row));
  }

  @Test
  void idTravelsInAHeaderByRequest() {
    Headers headers = new RecordHeaders().add("__value_schema_id", framed(999_999, ""));
    Converter reader = registered();

    byte[] message =
        registered("value.schema.id.serializer=HeaderSchemaIdSerializer")
            .fromConnectData(topic, headers, row.schema(), row);

    assertThat(hex(message)).isEqualTo("02");
    assertThat(text(reader.toConnectData(topic, headers, message))).isEqualTo("{id=1}");
    // The header of a record that was read must not outlive the writing of its prefix.
    assertThat(reader.fromConnectData(topic, headers, row.schema(), row)).hasSize(6);
    assertThat(headers.toArray()).isEmpty();
  }

  /** The registry at hand has no GUIDs, so the gateway adds them. */
  @Test
  void guidIsWrittenInAHeaderAndReadFromEitherPlace() {
    String guidHex = "01" + GUID.replace("-", "");
    int id = ByteBuffer.wrap(write(registered())).getInt(1);
    try (RegistryGateway gateway = new RegistryGateway(registry())) {
      gateway.answer(
          request -> {
            if (request.path().equals("/schemas/guids/" + GUID)) {
              return new RegistryGateway.Reply(
                  200, registry().call("GET", "/schemas/ids/" + id, null).toString());
            }
            return request.path().contains("/versions?")
                ? new RegistryGateway.Reply(200, "{\"id\":" + id + ",\"guid\":\"" + GUID + "\"}")
                : null;
          });
      String url = "schema.registry.url=" + gateway.url();
      Converter converter = avro(url, "value.schema.id.serializer=HeaderSchemaIdSerializer");
      Headers headers = new RecordHeaders();

      byte[] message = converter.fromConnectData(topic, headers, row.schema(), row);

      assertThat(hex(headers.lastHeader("__value_schema_id").value())).isEqualTo(guidHex);
      assertThat(text(converter.toConnectData(topic, headers, message))).isEqualTo("{id=1}");
      assertThat(text(converter.toConnectData(topic, bytes(guidHex + "02")))).isEqualTo("{id=1}");
      assertThat(write(avro(url, MANUAL, "use.schema.guid=" + GUID))).isEqualTo(framed(id, "02"));
    }
  }

  @Test
  void jsonIsFramedAndItsSchemaRegistered() {
    String url = "schema.registry.url=" + registry().url();

    byte[] message = write(json(url));

    JsonNode latest = registry().call("GET", "/subjects/" + subject + "/versions/latest", null);
    assertThat(message)
        .isEqualTo(framed(latest.get("id").asInt(), hex("{\"id\":1}".getBytes(UTF_8))));
    assertThat(latest.get("schemaType").asText()).isEqualTo("JSON");
    assertThat(latest.get("schema").asText())
        .contains("\"id\":{\"type\":\"integer\",\"connect.type\":\"int32\",\"connect.index\":0}");
    assertThat(write(json(url, MANUAL, "use.latest.version=true"))).isEqualTo(message);
    assertThat(json(url, "use.registered.schema=false").toConnectData(topic, message).value())
        .isEqualTo(Map.of("id", 1L));
    assertThat(text(json(url, "schema=ID STRING").toConnectData(topic, message)))
        .isEqualTo("{ID=1}");
    assertBad(() -> readJson(json(url), "{\"id\":1}"), "magic byte");
    assertBad(() -> registered().toConnectData(topic, message), "JSON, not Avro");
  }

  private byte[] write(Converter converter) {
    return converter.fromConnectData(topic, row.schema(), row);
  }

  private static int register(String name, String schema, Object... references) {
    return registry()
        .call(
            "POST",
            "/subjects/" + name + "/versions",
            Map.of("schema", schema, "references", references))
        .get("id")
        .asInt();
  }

  /**
   * A registry's answer for a schema, with the name and the subject of its reference if it has one.
   */
  private static String answer(String subject, String schema, String... reference) {
    List<Object> references =
        reference.length == 0
            ? List.of()
            : List.of(Map.of("name", reference[0], "subject", reference[1], "version", 1));
    return Json.write(Map.of("subject", subject, "schema", schema, "references", references), null);
  }
}
