package io.tenon.connect.transforms.lookup.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ByteHashTableTest {
  @Test
  void agreesWithAMapThroughGrowthAndRemovals() {
    Random random = new Random(3);
    ByteHashTable table = new ByteHashTable();
    Map<String, String> model = new HashMap<>();
    for (int step = 0; step < 200_000; step++) {
      String key = Integer.toString(random.nextInt(1 + step / 20));
      if (random.nextInt(3) == 0) {
        table.remove(key.getBytes(UTF_8));
        model.remove(key);
      } else {
        table.put(key.getBytes(UTF_8), ("v" + step).getBytes(UTF_8));
        model.put(key, "v" + step);
      }
    }

    Map<String, String> found = new HashMap<>();
    IntStream.range(0, 10_001)
        .mapToObj(Integer::toString)
        .forEach(
            key ->
                Optional.ofNullable(table.get(key.getBytes(UTF_8)))
                    .ifPresent(value -> found.put(key, new String(value, UTF_8))));
    assertThat(found).isEqualTo(model).hasSizeGreaterThan(4_000);
  }
}
