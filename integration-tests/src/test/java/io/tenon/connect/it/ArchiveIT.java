package io.tenon.connect.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tenon.connect.core.plugin.Version;
import io.tenon.connect.localstack.PluginArchive;
import java.io.IOException;
import java.util.List;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

/** The archive's contents. */
class ArchiveIT {
  private static final String FOLDER = "tenon-kafka-connect-tables-" + Version.CURRENT;

  @Test
  void archiveHasTheLayoutOfConfluentHub() throws IOException {
    assertThat(PluginArchive.suite()).hasFileName(FOLDER + ".zip");
    assertThat(files(""))
        .contains(
            "manifest.json",
            "doc/README.md",
            "doc/LICENSE",
            "doc/NOTICE",
            "etc/enriched-orders.json")
        .allMatch(file -> file.matches("manifest\\.json|(lib|doc|etc)/.+"));
    JsonNode manifest = new ObjectMapper().readTree(read("manifest.json"));
    assertThat(
            String.join(
                "-",
                manifest.at("/owner/username").asText(),
                manifest.path("name").asText(),
                manifest.path("version").asText()))
        .isEqualTo(FOLDER);
    assertThat(manifest.path("component_types"))
        .extracting(JsonNode::asText)
        .containsExactly("sink", "transform");
  }

  @Test
  void libHoldsOurJarsAndCreditedLibrariesAndNoneOfTheWorkers() throws IOException {
    List<String> artifacts =
        files("lib/").stream().map(jar -> jar.replaceFirst("-\\d.*", "")).toList();
    String credits = read("doc/THIRD-PARTY.md");
    assertThat(artifacts)
        .contains("tenon-connect-core", "tenon-connect-jdbc-lookup", "postgresql")
        .noneMatch(artifact -> artifact.matches("(kafka|connect|slf4j|log4j).*"))
        .allMatch(
            artifact -> artifact.startsWith("tenon-") || credits.contains("`" + artifact + "`"));
  }

  /** The names under a folder. One outside the archive's top folder stays whole, and so shows. */
  private static List<String> files(String folder) throws IOException {
    try (ZipFile zip = new ZipFile(PluginArchive.suite().toFile())) {
      return zip.stream()
          .filter(entry -> !entry.isDirectory() && entry.getName().contains("/" + folder))
          .map(entry -> entry.getName().replace(FOLDER + "/" + folder, ""))
          .toList();
    }
  }

  private static String read(String file) throws IOException {
    try (ZipFile zip = new ZipFile(PluginArchive.suite().toFile())) {
      return new String(
          zip.getInputStream(zip.getEntry(FOLDER + "/" + file)).readAllBytes(), UTF_8);
    }
  }
}
