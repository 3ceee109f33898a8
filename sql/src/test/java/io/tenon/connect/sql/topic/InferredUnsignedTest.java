package io.tenon.connect.sql.topic;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.junit.jupiter.api.Test;

/** A script's column must hold what the source's has, and not only what its Connect type has. */
class InferredUnsignedTest {
  @Test
  void unsignedBigintThatDebeziumWrapsIsADecimal() {
    Schema wrapped =
        SchemaBuilder.int64().parameter("__debezium.source.column.type", "BIGINT UNSIGNED").build();

    assertThat(InferredType.notation(wrapped)).isEqualTo("DECIMAL(20, 0)");
    assertThat(InferredType.notation(Schema.INT64_SCHEMA)).isEqualTo("BIGINT");
  }
}
