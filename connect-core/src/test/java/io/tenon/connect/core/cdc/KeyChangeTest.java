package io.tenon.connect.core.cdc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.data.Values;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The other half's key, after Kafka's default header converter has written and read it. */
class KeyChangeTest {
  static Stream<Object> keys() {
    return Stream.of(
        7,
        7L,
        5_000_000_000L,
        "42",
        "true",
        "a \"b, c\\d: é",
        "end\\",
        " padded ",
        new byte[] {0, -1, 3, 4});
  }

  @ParameterizedTest
  @MethodSource("keys")
  void keyComesBackExactly(Object id) {
    assertThat(otherKey(id).toArray()).isEqualTo(new Object[] {id});
  }

  @Test
  void keyThatMayHaveBeenAlteredIsNotUsed() {
    assertThat(Stream.of(0.1, "a: {b}", " ", "2024-01-02").map(KeyChangeTest::otherKey))
        .allMatch(List::isEmpty);
  }

  private static List<Object> otherKey(Object id) {
    Schema schema = SchemaBuilder.struct().field("id", Values.inferSchema(id)).build();
    Struct key = new Struct(schema).put("id", id);
    Object event = Map.of("op", "d", "before", key, "source", Map.of("lsn", 1L, "txId", 1L));
    SinkRecord delete = new SinkRecord("t", 0, schema, key, null, event, 0);
    delete
        .headers()
        .add("__debezium.newkey", Values.parseString(Values.convertToString(schema, key)));
    return KeyChange.of(delete).otherKey();
  }
}
