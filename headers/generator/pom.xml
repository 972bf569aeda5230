<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.mocknccl</groupId>
    <artifactId>mocknccl</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>
  <artifactId>mocknccl-generator</artifactId>
  <description>Turns the API table into C, Java and documentation; never shipped</description>
</project>
