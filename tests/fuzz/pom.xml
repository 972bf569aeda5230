<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.mocknccl</groupId>
    <artifactId>mocknccl</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>mocknccl-fuzz</artifactId>
  <description>Holds each parser to its contract on damaged input; never shipped</description>

  <dependencies>
    <dependency>
      <groupId>org.mocknccl</groupId>
      <artifactId>mocknccl-cli</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer-junit</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The heap and the stack of a rank. -->
          <argLine>
            -Xmx1g -Xss1m -XX:+UseSerialGC -XX:-OmitStackTraceInFastThrow -XX:+EnableDynamicAgentLoading
            --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow
          </argLine>
          <workingDirectory>${project.build.directory}/work</workingDirectory>
          <systemPropertyVariables>
            <mocknccl.source>${project.basedir}/../..</mocknccl.source>
            <jazzer.instrument>org.mocknccl.**,org.yaml.**,io.airlift.**</jazzer.instrument>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
