package io.tenon.connect.converters;

import static io.tenon.connect.converters.Fixtures.bytes;
import static io.tenon.connect.converters.Fixtures.configured;
import static io.tenon.connect.converters.Fixtures.framed;
import static io.tenon.connect.converters.Fixtures.hex;
import static io.tenon.connect.converters.Fixtures.registry;
import static io.tenon.connect.converters.Fixtures.text;
import static io.tenon.connect.converters.Fixtures.topic;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.connect.data.SchemaAndValue;
import org.apache.kafka.connect.storage.Converter;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Format 1 of what the converters store in topics and registries. The fixtures never change. */
class MessageFormatTest {
  static List<JsonNode> messages() throws IOException {
    List<JsonNode> messages = new ArrayList<>();
    for (String fixture : List.of("messages-format-1.jsonl", "protobuf-format-1.jsonl")) {
      new ObjectMapper()
          .readerFor(JsonNode.class)
          .<JsonNode>readValues(MessageFormatTest.class.getResourceAsStream(fixture))
          .readAll(messages);
    }
    return messages;
  }

  @ParameterizedTest
  @MethodSource("messages")
  void storedMessageIsReadAndWrittenAgain(JsonNode stored) throws ReflectiveOperationException {
    String topic = topic();
    List<String> options =
        new ArrayList<>(stored.get("options").valueStream().map(JsonNode::asText).toList());
    byte[] message = bytes(stored.get("hex").asText());
    if (stored.has("registered")) {
      message =
          framed(
              registry()
                  .call("POST", "/subjects/" + topic + "-value/versions", stored.get("registered"))
                  .get("id")
                  .asInt(),
              hex(message));
      // A lookup succeeds only on the very text that was stored.
      options.addAll(
          List.of("schema.registry.url=" + registry().url(), "auto.register.schemas=false"));
    }
    Converter converter =
        configured(
            (Converter)
                Class.forName(stored.get("converter").asText()).getConstructor().newInstance(),
            false,
            options.toArray(String[]::new));

    SchemaAndValue read = converter.toConnectData(topic, message);

    assertThat(text(read)).isEqualTo(stored.get("value").asText());
    assertThat(converter.fromConnectData(topic, read.schema(), read.value())).isEqualTo(message);
  }
}
