package io.tenon.connect.converters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.failure.BadRecordException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.kafka.connect.storage.Converter;

/** A converter learns the order of names from earlier messages, and that must change no result. */
class JsonNameOrderTest {
  private static final List<String> NAMES =
      List.of("a", "A", "b", "B", "other", "schema", "payload", "é\\n", "\\ud800");
  private static final List<String> VALUES = List.of("1", "null", "\"x\"", "{\"a\":[1]}");

  @Property(tries = 100, seed = "1")
  void messageIsReadAsByANewConverter(@ForAll long seed) {
    Random random = new Random(seed);
    Map<String, String> options =
        random.nextBoolean()
            ? Map.of(
                "schema",
                "a INT, b STRING",
                "unknown.fields",
                random.nextInt(4) == 0 ? "fail" : "ignore")
            : Map.of(
                "schema.content",
                "{'type':'struct','fields':[{'field':'a','type':'int32','default':7},{'field':'b','type':'string','optional':true}]}"
                    .replace('\'', '"'));
    Converter used = converter(options);
    List<String> names = List.of();

    for (int i = 0; i < 80; i++) {
      if (i == 0 || random.nextInt(3) == 0) {
        names =
            Stream.concat(
                    names.stream().limit(random.nextInt(4)),
                    Stream.generate(() -> pick(NAMES, random)).limit(random.nextInt(4)))
                .toList();
      }
      String message =
          names.stream()
              .map(name -> "\"" + name + "\":" + pick(VALUES, random))
              .collect(joining(",", "{", "}"));

      assertThat(read(used, message)).as(message).isEqualTo(read(converter(options), message));
    }
  }

  private static Converter converter(Map<String, String> options) {
    Converter converter = new JsonFormatConverter();
    converter.configure(options, false);
    return converter;
  }

  private static Object read(Converter converter, String message) {
    try {
      return converter.toConnectData("t", message.getBytes(UTF_8));
    } catch (BadRecordException e) {
      return e.getMessage();
    }
  }

  private static String pick(List<String> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
