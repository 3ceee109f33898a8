package io.tenon.connect.transforms;

import static io.tenon.connect.transforms.Transforms.apply;
import static io.tenon.connect.transforms.Transforms.bytes;
import static io.tenon.connect.transforms.Transforms.record;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.converters.AvroFormatConverter;
import io.tenon.connect.core.failure.BadRecordException;
import io.tenon.connect.core.failure.TaskFailure;
import io.tenon.connect.core.format.MessageFormat;
import io.tenon.connect.localstack.fixture.Data;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.sink.SinkRecord;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Records whose form a transform has to recognise before it can read their fields. */
class FormatsTest {
  static final String ENVELOPE =
      "{'schema':{'type':'struct','fields':[{'field':'total','type':'int32'}]},'payload':{'total':5}}";

  private static final String ID_HEADER = "__value_schema_id";

  @Test
  void kafkasEnvelopeIsReadAsItsRowOrRefused() {
    String sql = "SELECT total WHERE total > 0";

    assertThat(apply(sql, record(null, bytes(ENVELOPE)), "value.format=JSON").value())
        .isEqualTo(bytes("{'total':5}"));
    assertThatThrownBy(() -> apply(sql, Data.record("t", 0, 0, null, ENVELOPE)))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("schemas.enable=true");
  }

  @Test
  void eachColumnWithNoSchemaMayHaveItsOwnUnit() {
    String sql = "SELECT FORMAT_TIMESTAMP(a, 'yyyy') AS x WHERE CAST(b->c AS TIMESTAMP) = a";
    SinkRecord times = record(null, "{'a':1709287200,'b':{'c':1709287200000000}}");

    assertThat(Transforms.value(apply(sql, times, "epoch.unit=a:seconds,c:microseconds")))
        .isEqualTo("{'x':'2024'}");
    assertThatThrownBy(() -> apply(sql, times, "epoch.unit=c:microseconds"))
        .isInstanceOf(BadRecordException.class)
        .hasMessageContaining("epoch.unit=a:seconds");
  }

  @Test
  void schemaIdInAHeaderIsReadAndDoesNotOutliveItsBytes() {
    String url = Servers.STACK.registry().url();
    String[] format = {
      "value.format=AVRO", "value.format.schema.registry.url=" + url, "topic.expression='doubled'"
    };
    AvroFormatConverter avro = new AvroFormatConverter();
    avro.configure(Map.of("schema.registry.url", url), false);
    Struct row = Transforms.struct("n INT", "{'n':2}");
    byte[] framed = avro.fromConnectData("ids-in-headers", row.schema(), row);
    byte[] id = Arrays.copyOf(framed, 5);
    byte[] body = Arrays.copyOfRange(framed, 5, framed.length);

    for (Object header : new Object[] {id, new String(id, UTF_8)}) {
      SinkRecord mirrored = withHeader(body, header);
      SinkRecord doubled = apply("SELECT 2 * n AS m", mirrored, format);

      assertThat(avro.toConnectData("doubled", (byte[]) doubled.value()).value())
          .hasToString("Struct{m=4}");
      assertThat(doubled.headers()).isEmpty();
      assertThat(apply("SELECT * WHERE n = 2", mirrored, format).headers()).hasSize(1);
    }
    assertThatThrownBy(() -> apply("SELECT n", withHeader(body, "\0\0\0\0\uFFFD"), format))
        .isInstanceOf(TaskFailure.class)
        .hasMessageContaining("header.converter");
  }

  @ParameterizedTest
  @EnumSource(
      value = MessageFormat.class,
      mode = EnumSource.Mode.EXCLUDE,
      names = {"KAFKA", "NONE"})
  void selectReadsAndWritesOtherColumnsInEachFormatOfRows(MessageFormat format) {
    String topic = "select-" + format;
    Map<String, String> options = new HashMap<>(Map.of("schema", "id INT, n INT"));
    if (format.has(MessageFormat.Trait.REGISTRY)) {
      options.put("schema.registry.url", Servers.STACK.registry().url());
    }
    List<String> settings = new ArrayList<>(List.of("topic.expression='" + topic + "'"));
    for (String side : List.of("key.format", "value.format")) {
      settings.add(side + "=" + format);
      options.forEach((name, value) -> settings.add(side + "." + name + "=" + value));
    }
    byte[] row =
        converter(format, options).fromConnectData(topic + "-in", null, Map.of("id", 1, "n", 2));

    SinkRecord result =
        apply(
            "SELECT 'x' AS tag, 2 * n AS m, id PARTITION BY STRUCT(k := ROWKEY->n)",
            new SinkRecord("in", 0, Schema.BYTES_SCHEMA, row, Schema.BYTES_SCHEMA, row, 0),
            settings.toArray(String[]::new));

    options.put("schema", "tag STRING, m INT, id INT");
    assertThat(converter(format, options).toConnectData(topic, (byte[]) result.value()).value())
        .hasToString("Struct{tag=x,m=4,id=1}");
    options.put("schema", "k INT");
    assertThat(converter(format, options).toConnectData(topic, (byte[]) result.key()).value())
        .hasToString("Struct{k=2}");
  }

  @ParameterizedTest
  @CsvSource({
    "value.format=NONE, keys only",
    "value.format=JSON_SR, value.format.schema.registry.url: the JSON_SR format needs it",
    "value.format=PROTOBUF_NOSR;value.format.schema.registry.url=http://127.0.0.1:1, has no"
        + " registry",
    "key.format=DELIMITED, key.format.schema: a message in the DELIMITED format names no columns"
  })
  void formatThatLacksWhatItNeedsIsRefused(String settings, String error) {
    assertThatThrownBy(() -> apply("SELECT n", record(null, "{'n':1}"), settings.split(";")))
        .hasMessageContaining(error);
  }

  private static Converter converter(MessageFormat format, Map<String, String> options) {
    Converter converter = format.newConverter();
    converter.configure(options, false);
    return converter;
  }

  private static SinkRecord withHeader(byte[] body, Object header) {
    SinkRecord record = record(null, new SchemaAndValue(Schema.BYTES_SCHEMA, body));
    record.headers().add(ID_HEADER, header, null);
    return record;
  }
}
