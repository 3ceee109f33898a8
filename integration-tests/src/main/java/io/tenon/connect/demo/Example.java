package io.tenon.connect.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tenon.connect.localstack.database.Database;
import io.tenon.connect.localstack.database.Postgres;
import io.tenon.connect.localstack.kafka.ConnectApi;
import io.tenon.connect.localstack.kafka.PluginArchive;
import io.tenon.connect.localstack.process.Unchecked;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** A file of {@code examples/}, with its addresses and passwords replaced by the local stack's. */
record Example(String name, Map<String, String> config) {

  static Example read(String file, Postgres server, Database database, String kafka) {
    Path path = PluginArchive.checkout().resolve("examples").resolve(file);
    JsonNode json = Unchecked.call(() -> new ObjectMapper().readTree(path.toFile()));
    Map<String, String> config = new LinkedHashMap<>();
    for (Map.Entry<String, JsonNode> option : json.path("config").properties()) {
      String name = option.getKey();
      String value = option.getValue().asText();
      if (name.endsWith("connection.url")) {
        value = database.url();
      } else if (name.endsWith(".password")) {
        value = Postgres.PASSWORD;
      } else if (name.equals("bootstrap.servers")) {
        value = kafka;
      } else if (name.equals("database.hostname")) {
        value = server.host();
      } else if (name.equals("database.port")) {
        value = Integer.toString(server.port());
      }
      config.put(name, value);
    }
    return new Example(json.path("name").asText(), config);
  }

  void submitTo(ConnectApi worker) {
    worker.call("POST", "/connectors", Map.of("name", name, "config", config));
  }
}
