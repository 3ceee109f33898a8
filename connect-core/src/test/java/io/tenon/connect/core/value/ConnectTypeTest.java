package io.tenon.connect.core.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.core.failure.BadRecordException;
import java.math.BigDecimal;
import java.util.Date;
import java.util.Map;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** How a schema is classified, which column it gets, and how its values are decoded. */
class ConnectTypeTest {
  @ParameterizedTest
  @EnumSource(Schema.Type.class)
  void schemaWithAnUnknownNameHasItsPlainType(Schema.Type type) {
    Schema schema = SchemaBuilder.type(type).name("com.example.Other").build();

    assertThat(ConnectType.of(schema).name()).isEqualTo(type.name());
    assertThat(ConnectType.javaTypeOf(schema)).isEqualTo(ConnectType.of(schema));
    assertThat(ConnectType.logicalOf(schema)).isNull();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          DECIMAL          | BYTES  | DECIMAL             | 1.50              | 1.50
          DATE             | INT32  | DATE                | 86400000          | 1970-01-02
          TIME             | INT32  | TIME                | 1500              | 00:00:01.5
          TIMESTAMP        | INT64  | TIMESTAMP           | 1500              | 1970-01-01T00:00:01.500Z
          EPOCH_DAYS       | INT32  | DATE                | 1                 | 1970-01-02
          MILLI_TIME       | INT32  | TIME                | 1500              | 00:00:01.5
          MICRO_TIME       | INT64  | TIME                | 1500              | 00:00:00.0015
          NANO_TIME        | INT64  | TIME                | 1500              | 00:00:00.0000015
          MILLI_TIMESTAMP  | INT64  | TIMESTAMP           | 1500              | 1970-01-01T00:00:01.5
          MICRO_TIMESTAMP  | INT64  | TIMESTAMP           | 1500              | 1970-01-01T00:00:00.0015
          NANO_TIMESTAMP   | INT64  | TIMESTAMP           | 1500              | 1970-01-01T00:00:00.0000015
          MICRO_INSTANT    | INT64  | TIMESTAMP_WITH_ZONE | 1000              | 1970-01-01T00:00:00.001Z
          NANO_INSTANT     | INT64  | TIMESTAMP_WITH_ZONE | 1000              | 1970-01-01T00:00:00.000001Z
          ZONED_TIME       | STRING | TIME_WITH_ZONE      | 10:00Z            | 10:00Z
          ZONED_TIMESTAMP  | STRING | TIMESTAMP_WITH_ZONE | 2024-03-01T10:00Z | 2024-03-01T10:00Z
          ISO_DATE         | STRING | DATE                | 2024-03-01Z       | 2024-03-01
          ISO_TIME         | STRING | TIME                | 10:00Z            | 10:00
          ISO_TIMESTAMP    | STRING | TIMESTAMP           | 2024-03-01T10:00Z | 2024-03-01T10:00
          MICRO_DURATION   | INT64  | INTERVAL            | 1500              | PT0.0015S
          INTERVAL         | STRING | INTERVAL            | P1D               | P1D
          VARIABLE_DECIMAL | STRUCT | DECIMAL             | AJY=              | 1.50
          BITS             | BYTES  | BYTES               | BQ==              | 101
          UUID             | STRING | UUID                | 0a-1b             | 0a-1b
          JSON             | STRING | JSON                | [1]               | [1]
          """)
  void logicalTypeHasItsColumnTypeAndIsDecoded(
      ConnectType type, Schema.Type plain, SqlType column, String given, String text) {
    SchemaBuilder schema = SchemaBuilder.type(plain).name(type.schemaName());
    if (type == ConnectType.MICRO_INSTANT || type == ConnectType.NANO_INSTANT) {
      schema.parameter(
          ConnectType.AVRO_TYPE,
          type == ConnectType.MICRO_INSTANT ? "timestamp-micros" : "timestamp-nanos");
    }
    Object value =
        switch (type) {
          case DECIMAL -> new BigDecimal(given);
          case DATE, TIME, TIMESTAMP -> new Date(Long.parseLong(given));
          case VARIABLE_DECIMAL -> Map.of("scale", 2, "value", given);
          default -> given.matches("\\d+") ? Long.valueOf(given) : given;
        };
    boolean connectsOwn = type.schemaName().startsWith("org.apache.kafka");

    assertThat(ConnectType.of(schema)).isEqualTo(type);
    assertThat(type.sqlType()).isEqualTo(column);
    assertThat(ConnectType.javaTypeOf(schema).name())
        .isEqualTo(connectsOwn ? type.name() : plain.name());
    assertThat(Scalars.TEXT.from(schema).apply(value)).isEqualTo(text);
  }

  @Test
  void logicalTypeOfConnectOverAnotherPlainTypeHasNoJavaType() {
    assertThatThrownBy(
            () -> ConnectType.javaTypeOf(SchemaBuilder.string().name(Decimal.LOGICAL_NAME)))
        .isInstanceOf(BadRecordException.class)
        .hasMessage("a DECIMAL schema must be BYTES, not STRING");
  }
}
