package io.tenon.connect.core.record;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.junit.jupiter.api.Test;

class SchemaPlansTest {
  private final List<String> planned = new ArrayList<>();
  private final SchemaPlans<String> plans =
      new SchemaPlans<>(
          schema -> {
            planned.add(schema.name());
            return schema.name();
          });

  @Test
  void equalSchemasArePlannedOnce() {
    assertThat(Stream.of("a", "a", "b", "a", "b").map(name -> plans.get(schema(name))))
        .containsExactly("a", "a", "b", "a", "b");
    assertThat(planned).containsExactly("a", "b");
  }

  @Test
  void schemaInFrequentUseOutlastsAFloodOfOthers() {
    for (int i = 0; i < 2_000; i++) {
      plans.get(schema("frequent"));
      plans.get(schema("rare" + i));
    }

    assertThat(planned).containsOnlyOnce("frequent");
  }

  private static Schema schema(String name) {
    return SchemaBuilder.struct().name(name).build();
  }
}
