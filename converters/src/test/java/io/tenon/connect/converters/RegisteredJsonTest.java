package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.assertBad;
import static io.tenon.connect.converters.Fixtures.assertFatal;
import static io.tenon.connect.converters.Fixtures.registry;
import static io.tenon.connect.converters.Fixtures.struct;
import static io.tenon.connect.converters.Fixtures.text;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.value.ConnectType;
import io.tenon.connect.core.value.Json;
import io.tenon.connect.core.value.UnionValues;
import io.tenon.connect.core.value.WireValues;
import io.tenon.connect.localstack.kafka.RegistryGateway;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Map;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** JSON by the schemas of a real registry. */
class RegisteredJsonTest {
  private final String topic = Fixtures.topic();
  private final Converter converter = registered();

  private static Converter registered(String... options) {
    return Fixtures.json(
        Stream.concat(Stream.of("schema.registry.url=" + registry().url()), Stream.of(options))
            .toArray(String[]::new));
  }

  /** Registers a schema from its members, in JSON with single quotes. */
  private static int register(String subject, String members, Map<?, ?>... references) {
    String schema = "{'$schema':'http://json-schema.org/draft-07/schema#'," + members + "}";
    return registry()
        .call(
            "POST",
            "/subjects/" + subject + "/versions",
            Map.of(
                "schemaType",
                "JSON",
                "schema",
                schema.replace('\'', '"'),
                "references",
                references))
        .get("id")
        .asInt();
  }

  private int object(String properties) {
    return register(topic + "-value", "'type':'object','properties':{" + properties + "}");
  }

  private SchemaAndValue read(Converter reader, int id, String body) {
    return reader.toConnectData(
        topic, Fixtures.framed(id, Fixtures.hex(body.replace('\'', '"').getBytes(UTF_8))));
  }

  private SchemaAndValue read(int id, String body) {
    return read(converter, id, body);
  }

  private static String types(Schema row) {
    return row.fields().stream()
        .map(
            field ->
                field.name()
                    + " "
                    + ConnectType.of(field.schema())
                    + (field.schema().isOptional() ? "?" : ""))
        .collect(joining(", "));
  }

  @Test
  void handWrittenSchemaGivesColumns() {
    int id =
        register(
            topic + "-value",
            """
            'title':'Order','type':'object','required':['id','note'],'properties':{
              'id':{'type':'integer'},'note':{'type':['string','null']},'total':{'type':'number'},
              'at':{'type':'string','format':'date-time','title':'At'},'on':{'type':'string','format':'date'},
              'state':{'enum':['new','paid'],'default':'new'},'rank':{'type':'integer','default':'none'},
              'tags':{'type':'array','items':{'type':'string'}},'doc':{'type':'object'},'any':true,
              'attrs':{'type':'object','additionalProperties':{'type':'boolean'}},
              'raw':{'type':'string','contentEncoding':'base64'}}
            """);
    SchemaAndValue row =
        read(
            id,
            "{'id':1,'note':null,'total':2,'at':'2023-04-05T06:07:08.123456Z','doc':{'a':1.50},'any':'x','attrs':{'k':true},'raw':'AP8='}");

    assertThat(types(row.schema()))
        .isEqualTo(
            "id INT64, note STRING?, total FLOAT64?, at ZONED_TIMESTAMP?, on ISO_DATE?, state"
                + " STRING?, rank INT64?, tags ARRAY?, doc JSON?, any JSON?, attrs MAP?, raw"
                + " BYTES?");
    assertThat(text(row))
        .isEqualTo(
            "{id=1, note=null, total=2.0, at=2023-04-05T06:07:08.123456Z, on=null, state=new,"
                + " rank=null, tags=null, doc={\"a\":1.50}, any=\"x\", attrs={k=true},"
                + " raw=0x00ff}");
    assertThat(Json.write(row.value(), row.schema()))
        .contains("\"doc\":{\"a\":1.5", "\"any\":\"x\"");
    assertThat(
            text(
                converter.toConnectData(
                    topic, converter.fromConnectData(Fixtures.topic(), row.schema(), row.value()))))
        .isEqualTo(text(row));
    assertThat(text(read(id, "{'id':1,'state':null}"))).contains("state=null");
    assertThat(((FormatConverter) converter).registeredSchema(topic)).isEqualTo(row.schema());
    assertThat(((FormatConverter) converter).registeredSchema(Fixtures.topic())).isNull();
    assertBad(() -> read(id, "{'note':'x'}"), "$.id", "required");
    assertBad(() -> read(id, "{'id':1.5}"), "$.id");
  }

  @Test
  void recordThatChangesItsOwnSchemaIsBadWhereAnotherSubjectRefusesThat() {
    int id = register(topic + "-value", "'type':'object','properties':{'n':{'type':'number'}}");
    SchemaAndValue usual = read(id, "{'n':1.5}");
    SchemaAndValue wide = read(id, "{'n':0.12345678901234567890}");
    Converter avro = Fixtures.registered();
    String copy = Fixtures.topic();
    avro.fromConnectData(copy, usual.schema(), usual.value());
    Fixtures.registry()
        .call("PUT", "/config/" + copy + "-value", Map.of("compatibility", "BACKWARD"));

    Fixtures.assertBad(
        () -> avro.fromConnectData(copy, wide.schema(), wide.value()), "compatibility");
  }

  @Test
  void referencesAreFollowedInTheRegistryAndTheDocument() {
    register(topic + "-money", "'definitions':{'cents':{'type':'integer','connect.type':'int32'}}");
    int id =
        register(
            topic + "-value",
            """
            'type':'object','definitions':{'base':{'properties':{'name':{'type':'string'}}}},
            'allOf':[{'$ref':'#/definitions/base'},{'properties':{
              'price':{'$ref':'money.json#/definitions/cents'},'parts':{'type':'array','items':{'$ref':'#'}}}}]
            """,
            Map.of("name", "money.json", "subject", topic + "-money", "version", 1));
    SchemaAndValue row =
        read(id, "{'name':'a','price':1,'parts':[{'parts':[{'price':3,'new':true}]}]}");

    assertThat(types(row.schema()))
        .isEqualTo("name STRING?, price INT32?, parts ARRAY?, new BOOLEAN?");
    assertThat(text(row)).contains("parts=[{name=null, price=3, parts=null, new=true}]");
    ((Struct) row.value()).validate();

    String copy = Fixtures.topic();
    SchemaAndValue again =
        converter.toConnectData(copy, converter.fromConnectData(copy, row.schema(), row.value()));
    assertThat(text(again)).isEqualTo(text(row));
  }

  @Test
  void objectsOfAUnionAreMergedAndOtherKindsAreBranches() {
    int id =
        register(
            topic + "-value",
            """
            'oneOf':[
              {'type':'object','required':['id','sku'],'properties':{'id':{'type':'integer'},'sku':{'type':'string'}}},
              {'type':'object','required':['id'],'properties':{'id':{'type':'string'},
                'why':{'anyOf':[{'type':'null'},{'type':'integer'},{'type':'number'}]}}}]
            """);
    SchemaAndValue row = read(id, "{'id':'7','why':1}");

    assertThat(types(row.schema())).isEqualTo("id STRUCT, sku STRING?, why FLOAT64?");
    assertThat(text(row).replace(UnionValues.JSON_SCHEMA + ".field.", ""))
        .isEqualTo("{id={0=null, 1=7}, sku=null, why=1.0}");
    assertBad(() -> read(id, "{'id':true}"), "$.id", "one of [number, string]");

    String copy = Fixtures.topic();
    byte[] written = converter.fromConnectData(copy, row.schema(), row.value());
    assertThat(new String(written, UTF_8)).endsWith("{\"id\":\"7\",\"sku\":null,\"why\":1.0}");
    assertThat(converter.toConnectData(copy, written)).isEqualTo(row);
  }

  @Test
  void unlistedPropertiesAreKeptUnlessAskedOtherwise() {
    int id = object("'id':{'type':'integer'},'o':{'type':'object','properties':{}}");
    String message = "{'z':1,'id':1,'ID':'x','o':{'deep':[1,{'a':null}]},'f':0.5,'n':null}";
    SchemaAndValue plain = read(id, "{'id':1}");
    SchemaAndValue row = read(id, message);

    assertThat(text(row)).isEqualTo("{id=1, o={deep=[1,{\"a\":null}]}, ID=x, f=0.5, n=null, z=1}");
    assertThat(read(id, "{'id':1}")).isEqualTo(plain);
    assertThat(read(registered(), id, message)).isEqualTo(row);
    assertThat(text(read(registered("unknown.fields=ignore"), id, message)))
        .isEqualTo("{id=1, o={}}");
    assertBad(() -> read(registered("unknown.fields=fail"), id, message), "no field for \"z\"");

    String copy = Fixtures.topic();
    byte[] written = converter.fromConnectData(copy, row.schema(), row.value());
    assertThat(converter.fromConnectData(copy, plain.schema(), plain.value()))
        .startsWith(Arrays.copyOf(written, 5));
    assertThat(converter.toConnectData(copy, written)).isEqualTo(row);
  }

  @Test
  void numbersLoseNoDigit() {
    int id = object("'n':{'type':'integer'},'r':{'type':'array','items':{'type':'number'}}");

    assertThat(
            text(
                read(
                    id, "{'n':18446744073709551615,'r':[1.5,0.12345678901234567890123],'x':1e30}")))
        .isEqualTo(
            "{n=18446744073709551615, r=[1.50000000000000000000000, 0.12345678901234567890123],"
                + " x=1.0E30}");
    assertThat(text(read(registered(), id, "{'r':[9007199254740993]}")))
        .isEqualTo("{n=null, r=[9007199254740993]}");
    assertThat(text(read(id, "{'n':1.0,'r':[0.10000000000000001]}"))).isEqualTo("{n=1, r=[0.1]}");
  }

  @ParameterizedTest
  @ValueSource(strings = {"NUMERIC", "BASE64"})
  void writtenSchemaReadsBackToTheSameTypes(String decimals) {
    Struct variable =
        struct(
            "io.debezium.data.VariableScaleDecimal",
            "scale",
            Schema.INT32_SCHEMA,
            1,
            "value",
            Schema.BYTES_SCHEMA,
            new byte[] {15});
    Struct row =
        struct(
            "shop.Value",
            "tiny",
            SchemaBuilder.int8().optional().defaultValue((byte) 3).build(),
            null,
            "real",
            Schema.FLOAT32_SCHEMA,
            0.1f,
            "price",
            Decimal.builder(2).parameter("connect.decimal.precision", "6").build(),
            new BigDecimal("4.50"),
            "at",
            SchemaBuilder.int64()
                .name("io.debezium.time.MicroTimestamp")
                .version(1)
                .doc("When")
                .build(),
            1L,
            "day",
            org.apache.kafka.connect.data.Date.SCHEMA,
            WireValues.date(1),
            "doc",
            SchemaBuilder.string().name("io.debezium.data.Json").build(),
            "{\"a\": 1}",
            "counts",
            SchemaBuilder.map(Schema.INT32_SCHEMA, Schema.OPTIONAL_BYTES_SCHEMA).build(),
            Map.of(),
            "exact",
            variable.schema(),
            variable);
    byte[] message =
        registered("decimal.format=" + decimals).fromConnectData(topic, row.schema(), row);

    SchemaAndValue read = converter.toConnectData(topic, message);
    assertThat(read.schema()).isEqualTo(row.schema());
    assertThat(text(read)).isEqualTo(text(row));
    Converter declared =
        registered(
            "schema=AT TIMESTAMP, price DECIMAL(8,3), exact DECIMAL(4,2), day DATE, real STRING");
    assertThat(text(declared.toConnectData(topic, message)))
        .isEqualTo(
            "{AT=1970-01-01T00:00:00.000001Z, price=4.500, exact=1.50, day=1970-01-02T00:00:00Z,"
                + " real=0.1}");
  }

  @Property(tries = 25, seed = "25")
  void anyDataReadsBack(@ForAll("data") SchemaAndValue data) {
    String own = Fixtures.topic();
    Struct row = struct("Row", "v", data.schema(), data.value());

    SchemaAndValue read =
        converter.toConnectData(own, converter.fromConnectData(own, row.schema(), row));
    assertThat(read.schema()).isEqualTo(row.schema());
    assertThat(Fixtures.plain(read)).isEqualTo(Fixtures.plain(row));
  }

  @net.jqwik.api.Provide
  net.jqwik.api.Arbitrary<SchemaAndValue> data() {
    return RandomData.any();
  }

  @Test
  void schemaWithNoTypesGivesMaps() {
    byte[] message = converter.fromConnectData(topic, null, Map.of("id", 1));

    assertThat(converter.toConnectData(topic, message))
        .isEqualTo(new SchemaAndValue(null, Map.of("id", 1L)));
    assertThat(((FormatConverter) converter).registeredSchema(topic)).isNull();
  }

  @Test
  void onlyAWrongIdIsABadRecordAndAnOutageIsNone() {
    assertBad(() -> read(Integer.MAX_VALUE, "{}"), "no schema of id");
    assertBad(() -> read(registry().register(topic + "-key", "\"long\""), "1"), "AVRO, not JSON");
    int id = object("'id':{'type':'integer'}");
    try (RegistryGateway gateway = new RegistryGateway(registry())) {
      gateway.stopListening();
      String url = "schema.registry.url=" + gateway.url();

      assertFatal(() -> read(Fixtures.json(url, "retry.timeout.ms=1"), id, "{}"), gateway.url());
      assertThat(text(read(Fixtures.json(url, "schema=id INT"), id, "{'id':1}")))
          .isEqualTo("{id=1}");
      assertThat(read(Fixtures.json(url, "use.registered.schema=false"), id, "{'id':1}").value())
          .isEqualTo(Map.of("id", 1L));
    }
  }
}
