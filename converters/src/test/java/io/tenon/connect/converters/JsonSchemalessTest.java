package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.assertBad;
import static io.tenon.connect.converters.Fixtures.json;
import static io.tenon.connect.converters.Fixtures.readJson;
import static io.tenon.connect.converters.Fixtures.struct;
import static io.tenon.connect.converters.Fixtures.text;
import static io.tenon.connect.converters.Fixtures.writeJson;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonSchemalessTest {
  private final Converter converter = json();

  static Stream<Arguments> numbers() {
    return Stream.of(
        arguments("1", 1L),
        arguments("-9223372036854775808", Long.MIN_VALUE),
        arguments("9223372036854775808", new BigDecimal("9223372036854775808")),
        arguments("0.1", 0.1),
        arguments("1.0E-7", 1e-7),
        arguments("0.30000000000000004", 0.1 + 0.2),
        arguments("0.12345678901234567890123", new BigDecimal("0.12345678901234567890123")),
        arguments("9007199254740993.0", new BigDecimal("9007199254740993.0")),
        arguments("1E+400", new BigDecimal("1E+400")));
  }

  @ParameterizedTest
  @MethodSource("numbers")
  void noDigitIsLost(String message, Object number) {
    assertThat(readJson(converter, message)).isEqualTo(new SchemaAndValue(null, number));
    assertThat(writeJson(converter, null, number)).isEqualTo(message);
  }

  @Test
  void mapsAndListsKeepTheirOrderAndNulls() {
    String message =
        """
        {"z":[1,null,{"b":true}],"a":null,"é":"İ"}\
        """;

    SchemaAndValue read = readJson(converter, message);

    assertThat(text(read)).isEqualTo("{z=[1, null, {b=true}], a=null, é=İ}");
    assertThat(writeJson(converter, null, read.value())).isEqualTo(message);
  }

  @Test
  void valuesThatKafkasConverterCannotWriteAreWritten() {
    List<Object> values =
        List.of(
            new BigDecimal("1.10"), new Date(5), struct(null, "a", Schema.INT8_SCHEMA, (byte) 1));

    assertThat(writeJson(converter, null, values)).isEqualTo("[1.10,5,{\"a\":1}]");
  }

  @Test
  void singleFieldIsUnwrappedByRequest() {
    Struct key = struct(null, "id", Schema.INT32_SCHEMA, 7);

    assertThat(writeJson(json("wrap.single.value=false"), key.schema(), key)).isEqualTo("7");
    assertThat(writeJson(converter, key.schema(), key)).isEqualTo("{\"id\":7}");
  }

  @Test
  void failedMessageLeavesNothingInTheNext() {
    assertBad(() -> writeJson(converter, null, Map.of("a", List.of(1, new Object()))), "$.a[1]");

    assertThat(writeJson(converter, null, List.of(2))).isEqualTo("[2]");
  }

  @Test
  void valueOfAnotherClassThanItsSchemasIsABadRecord() {
    assertBad(() -> writeJson(converter, Schema.INT32_SCHEMA, "1"), "not of its schema's type");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"a\":{}", "{} {}", "{\"a\":\"}", "{}}"})
  void badMessageLeavesNothingForTheNext(String bad) {
    readJson(converter, "{}");

    assertBad(() -> readJson(converter, bad), "Reading");
    assertThat(text(readJson(converter, "{\"b\":1}"))).isEqualTo("{b=1}");
  }

  @Test
  void longMessagesAndManyOfThemAreReadWhole() {
    for (int i = 0; i < 300; i++) {
      Map<String, Object> row = Map.of("name" + i, "é".repeat(i * 50));
      assertThat(readJson(converter, writeJson(converter, null, row)).value()).isEqualTo(row);
    }
  }

  @Test
  void doubleIsADoubleWhateverDigitsThisJavaPrints() {
    assertThat(readJson(converter, "2e23").value()).isEqualTo(2e23);
  }

  @Test
  void messagesAreCounted() throws JMException {
    ObjectName bean = new ObjectName("io.tenon.connect:type=converter,format=json");
    String[] figures = {"messages-read", "messages-written", "messages-rejected"};
    List<Attribute> before =
        ManagementFactory.getPlatformMBeanServer().getAttributes(bean, figures).asList();

    writeJson(converter, null, readJson(converter, "1").value());
    assertBad(() -> readJson(converter, "{"), "Reading");

    assertThat(ManagementFactory.getPlatformMBeanServer().getAttributes(bean, figures).asList())
        .hasSize(3)
        .isEqualTo(
            before.stream()
                .map(figure -> new Attribute(figure.getName(), (Long) figure.getValue() + 1))
                .toList());
  }
}
