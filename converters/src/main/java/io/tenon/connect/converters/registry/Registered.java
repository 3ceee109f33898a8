package io.tenon.connect.converters.registry;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A schema as a registry holds it.
 *
 * @param number its id, or -1 if the registry's answer has none
 * @param type {@code AVRO}, {@code JSON} or {@code PROTOBUF}
 */
public record Registered(
    int number, @Nullable UUID guid, String type, String text, List<Reference> references) {
  public static final String AVRO = "AVRO";
  public static final String JSON = "JSON";

  /** Another schema that this one uses. Version -1 is the latest. */
  public record Reference(String name, String subject, int version) {}

  public Framing.Label label() {
    return new Framing.Label(number, guid);
  }

  static Registered of(JsonNode answer, int knownNumber) {
    List<Reference> references = new ArrayList<>();
    for (JsonNode reference : answer.path("references")) {
      references.add(
          new Reference(
              reference.path("name").asText(),
              reference.path("subject").asText(),
              reference.path("version").asInt(-1)));
    }
    String guid = answer.path("guid").textValue();
    return new Registered(
        answer.path("id").asInt(knownNumber),
        guid == null ? null : UUID.fromString(guid),
        answer.path("schemaType").asText(AVRO),
        answer.path("schema").asText(),
        references);
  }
}
